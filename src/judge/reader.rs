//! Reads answers byte by byte, since nothing limits their length.

use std::io::{self, BufRead};

use arrayvec::ArrayVec;

use super::Rejection;

/// Enough of a word or line to compare it with a right one, and to quote it.
pub(super) type Head = ArrayVec<u8, 40>;

pub(crate) struct AnswerReader<R>(pub R);

impl<R: BufRead> AnswerReader<R> {
    #[inline]
    pub(super) fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.0.fill_buf()?.first().copied())
    }

    /// Takes the next byte if `accept` does.
    #[inline]
    pub(super) fn next_if(&mut self, accept: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        let byte = self.peek()?.filter(|&byte| accept(byte));
        self.0.consume(byte.is_some().into());
        Ok(byte)
    }

    /// Passes over blanks and line ends, and returns the byte after them without taking it.
    #[inline]
    pub fn skip_space(&mut self) -> io::Result<Option<u8>> {
        while self.next_if(|byte| byte.is_ascii_whitespace())?.is_some() {}
        self.peek()
    }

    /// Passes over blanks and CRs, and returns the byte after them without taking it.
    #[inline]
    pub(super) fn skip_blanks(&mut self) -> io::Result<Option<u8>> {
        while self.next_if(|byte| matches!(byte, b' ' | b'\t' | b'\r'))?.is_some() {}
        self.peek()
    }

    /// Adds to `head` the bytes that `accept` takes, as far as there is room.
    pub(super) fn read_while(
        &mut self,
        head: &mut Head,
        accept: impl Fn(u8) -> bool,
    ) -> io::Result<()> {
        while !head.is_full()
            && let Some(byte) = self.next_if(&accept)?
        {
            head.push(byte);
        }
        Ok(())
    }

    pub(super) fn expect_end(&mut self, cases: u64) -> Result<u64, Rejection> {
        match self.skip_space().map_err(Rejection::ReadAnswers)? {
            Some(_) => Err(Rejection::Extra { cases }),
            None => Ok(cases),
        }
    }
}
