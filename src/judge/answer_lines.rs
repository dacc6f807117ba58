//! Reduces answers that are one line each to records. Nothing limits the length of a line.

use std::fmt::Debug;

use super::cache::{BLANK, Record, RecordCache};
use crate::lines::{Layout, Quote};
use crate::stream::{Chunk, Converter, Output};

/// A line without the white space around it, as far as a message would quote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Excerpt {
    start: Quote,
    /// Whether more than white space has followed `start`.
    is_cut: bool,
}

impl Excerpt {
    /// Takes the next part of the line.
    pub fn push(&mut self, part: &[u8]) {
        let part = if self.start.bytes().is_empty() { part.trim_ascii_start() } else { part };
        let mut bytes = part.iter().copied();
        self.start.extend(&mut bytes);
        self.is_cut |= bytes.any(|byte| !byte.is_ascii_whitespace());
    }

    /// Whether the line has more than white space after [`text`](Self::text).
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn text(&self) -> &[u8] {
        if self.is_cut { self.start.bytes() } else { self.start.bytes().trim_ascii_end() }
    }

    pub fn quote(&self) -> Quote {
        Quote::new(self.text())
    }
}

/// What a judge works out from an answer as that is read, since a line can be too long to keep.
pub(super) trait Replay: Clone + Default + PartialEq + Debug + Send {
    /// Takes the next part of the line, the last with its line feed. Returns whether the answer
    /// could be right even if it is too long for an [`Excerpt`].
    fn push(&mut self, part: &[u8]) -> bool;
}

/// A line of the answers, as far as it has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Answer<R> {
    pub excerpt: Excerpt,
    pub replay: R,
    /// Whether it was judged wrong before its end, so that the rest of it is skipped.
    is_judged: bool,
}

impl<R: Replay> Answer<R> {
    /// Takes the next part of a line, with its line feed if it ends there.
    ///
    /// It calls `judge` once for each line that is not blank: at its end, or as soon as it cannot be
    /// right, since it may never end.
    pub fn read<T>(&mut self, part: &[u8], judge: impl FnOnce(&Self) -> T) -> Option<T> {
        let ends_line = part.ends_with(b"\n");
        let mut result = None;
        if !self.is_judged {
            self.excerpt.push(part);
            let may_be_long = self.replay.push(part);
            self.is_judged = self.excerpt.is_cut() && !may_be_long;
            if (ends_line || self.is_judged) && !self.excerpt.text().is_empty() {
                result = Some(judge(self));
            }
        }
        if ends_line {
            *self = Self::default();
        }
        result
    }
}

/// Writes a record for each line that is not blank.
pub(super) struct AnswerLines<'a, R> {
    pub record_of: &'a (dyn Fn(&Answer<R>) -> Record + Sync),
    pub cache: RecordCache,
}

impl<R: Replay> Converter for AnswerLines<'_, R> {
    type State = Answer<R>;
    type Survey = ();

    fn start(&self) -> Answer<R> {
        Answer::default()
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, answer: &mut Answer<R>, chunk: &Chunk, (): ()) {
        if chunk.line_count() > 0 {
            *answer = Answer::default();
        }
        answer.read(chunk.tail().1, |_| ());
    }

    fn convert(&self, answer: &mut Answer<R>, chunk: &Chunk, output: &mut Output) {
        let work_out =
            |line: &[u8]| Some(Answer::default().read(line, self.record_of).unwrap_or(BLANK));
        let mut read_uncached = |part, output: &mut Output| {
            answer.read(part, |answer| output.write(&(self.record_of)(answer).to_ne_bytes()))
        };
        let (text, mut start) = (chunk.text(), 0);
        // The cache takes all lines but the first, the tail and any that are too long for a batch.
        while let Some(len) = memchr::memchr(b'\n', &text[start..]) {
            read_uncached(&text[start..][..=len], output);
            start += len + 1;
            let rest = chunk.text_from(start);
            start += self.cache.write_records(rest, Layout::OneLine, &work_out, output).bytes;
        }
        read_uncached(&text[start..], output);
    }
}
