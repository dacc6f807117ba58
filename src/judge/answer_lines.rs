//! Reduces answers that are one line each to records. Nothing limits the length of a line.

use super::cache::{BLANK, Record, RecordCache};
use super::line_judge::{Answer, INVALID, LineJudge};
use crate::lines::Layout;
use crate::stream::{Chunk, Converter, Output};

pub(super) struct AnswerLines<'a, J> {
    pub judge: &'a J,
    pub cache: RecordCache,
}

/// Adds a piece of a line to `answer`, with its line feed if it ends there.
///
/// It calls `judge` once for each line that is not blank: at its end, or as soon as it cannot be
/// right, since it may never end.
pub(super) fn read_piece<J: LineJudge, T>(
    answer: &mut Answer<J::Replay>,
    piece: &[u8],
    judge: impl FnOnce(&Answer<J::Replay>) -> T,
) -> Option<T> {
    let ends = piece.ends_with(b"\n");
    let mut result = None;
    if !answer.is_judged {
        answer.excerpt.push(piece);
        answer.is_judged = !J::replay(&mut answer.replay, piece) && answer.excerpt.is_cut();
        if (ends || answer.is_judged) && !answer.excerpt.text().is_empty() {
            result = Some(judge(answer));
        }
    }
    if ends {
        *answer = Answer::default();
    }
    result
}

impl<J: LineJudge> AnswerLines<'_, J> {
    fn record(&self, answer: &mut Answer<J::Replay>, piece: &[u8]) -> Option<Record> {
        read_piece::<J, _>(answer, piece, |answer| match answer.excerpt.text() {
            b"invalid" => INVALID,
            _ => self.judge.answer_record(answer),
        })
    }

    fn write_record(&self, answer: &mut Answer<J::Replay>, piece: &[u8], output: &mut Output) {
        if let Some(record) = self.record(answer, piece) {
            output.write(&record.to_ne_bytes());
        }
    }
}

impl<J: LineJudge> Converter for AnswerLines<'_, J> {
    type State = Answer<J::Replay>;
    type Survey = ();
    type Product = Output;

    fn start(&self) -> Self::State {
        Answer::default()
    }

    fn survey(&self, _chunk: &Chunk) {}

    fn advance(&self, answer: &mut Self::State, chunk: &Chunk, (): ()) {
        if chunk.line_count() > 0 {
            *answer = Answer::default();
        }
        read_piece::<J, _>(answer, chunk.tail().1, |_| ());
    }

    fn convert(&self, answer: &mut Self::State, chunk: &Chunk, output: &mut Output) {
        let work_out =
            |line: &[u8]| Some(self.record(&mut Answer::default(), line).unwrap_or(BLANK));
        let (text, mut start) = (chunk.text(), 0);
        // The cache takes all lines but the first, the tail and any that are too long for a batch.
        while let Some(len) = memchr::memchr(b'\n', &text[start..]) {
            self.write_record(answer, &text[start..][..=len], output);
            start += len + 1;
            let rest = chunk.text_from(start);
            start += self.cache.write_records(rest, Layout::OneLine, &work_out, output).bytes;
        }
        self.write_record(answer, &text[start..], output);
    }
}
