//! Reads a line of keys, in any spelling that a solution may use.

use super::parse::{self, Cause};
use super::{Key, ParseError};
use crate::lines::Quote;

/// A part of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// A key to press.
    Key(Key),
    /// The word `impossible`, alone on its line.
    Impossible,
}

/// The tokens of an answer, up to its line feed. Keys may be in either case, and need no blanks
/// between them.
///
/// ```
/// use tristream::calc::{Key, Token, tokens};
///
/// let keys: Result<Vec<_>, _> = tokens("2s MS".bytes()).collect();
/// assert_eq!(keys?, [Key::Two, Key::Square, Key::Store].map(Token::Key));
/// assert!(tokens("impossible 1".bytes()).any(|token| token.is_err()));
/// # Ok::<(), tristream::calc::ParseError>(())
/// ```
pub fn tokens(
    line: impl IntoIterator<Item = u8>,
) -> impl Iterator<Item = Result<Token, ParseError>> {
    let mut tokenizer = Tokenizer::default();
    let bytes = line.into_iter().take_while(|&byte| byte != b'\n').chain([b'\n']);
    bytes.filter_map(move |byte| Some(tokenizer.push(byte)?.map_err(ParseError::from)))
}

/// Reads a line a byte at a time, so that the line can be of any length.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tokenizer {
    /// The bytes since the last token, which are not a key yet.
    word: Quote,
    last: Option<Token>,
}

impl Tokenizer {
    /// Takes the next byte, and returns the token that it completes, if any.
    #[inline]
    pub fn push(&mut self, byte: u8) -> Option<Result<Token, Cause>> {
        let is_space = byte.is_ascii_whitespace();
        let token = match (self.word.bytes(), is_space) {
            ([], true) => None,
            ([], false) if let Some(key) = Key::named(&[byte]) => Some(Ok(Token::Key(key))),
            (&[first], false) if let Some(key) = Key::named(&[first, byte]) => {
                Some(Ok(Token::Key(key)))
            }
            (_, false) if !self.word.is_cut() => {
                self.word.push(byte);
                return None;
            }
            (word, _) if word.eq_ignore_ascii_case(b"impossible") => Some(Ok(Token::Impossible)),
            (word, _) => Some(parse::key(word).map(Token::Key)),
        };
        self.word.clear();
        if let Some(Ok(token)) = token
            && let Some(last) = self.last.replace(token)
            && [last, token].contains(&Token::Impossible)
        {
            return Some(Err(Cause::NotAlone));
        }
        match token {
            // Only the end of the line shows that it is alone.
            None | Some(Ok(Token::Impossible)) => {
                self.last.filter(|&last| last == Token::Impossible && byte == b'\n').map(Ok)
            }
            token => token,
        }
    }
}
