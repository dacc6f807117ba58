//! Where the frames of an archive are.

use std::ops::Range;

/// Small frames are grouped until they hold about a chunk of text, which keeps the index small.
/// Four full BGZF members reach this, and still fit in a chunk of 256 KiB.
const GROUP_TEXT: u64 = 250 << 10;

/// The most that a group may take, compressed or not, since each thread holds one whole. An archive
/// with a larger frame is decoded in order, so a false size costs no memory. It leaves room for
/// frames of 8 MiB that do not compress.
const LARGEST_GROUP: u64 = 9 << 20;

/// Neighbouring frames that are decoded together.
#[derive(Clone)]
pub(super) struct Group {
    /// Their bytes in the archive.
    pub compressed: Range<u64>,
    /// Their bytes in the text, as the archive claims. Decoding them checks that.
    pub text: Range<u64>,
}

/// The groups of an archive, in order.
#[derive(Default)]
pub(super) struct Index(pub Vec<Group>);

impl Index {
    /// Adds the next frame. `None` if it is too large.
    pub fn push(&mut self, compressed: Range<u64>, text_len: u64) -> Option<()> {
        let end = self.text_len();
        let has_room = |last: &Group| {
            let last_len =
                (last.text.end - last.text.start).max(last.compressed.end - last.compressed.start);
            last.compressed.end == compressed.start && last_len < GROUP_TEXT
        };
        let last = self.0.pop_if(|last| has_room(last));
        let (compressed_start, text_start) =
            last.map_or((compressed.start, end), |last| (last.compressed.start, last.text.start));
        let group = Group {
            compressed: compressed_start..compressed.end,
            text: text_start..end + text_len,
        };
        let len = (group.compressed.end - compressed_start).max(group.text.end - text_start);
        (len <= LARGEST_GROUP).then(|| self.0.push(group))
    }

    pub fn text_len(&self) -> u64 {
        self.0.last().map_or(0, |last| last.text.end)
    }

    /// The group that has the byte of text at `offset`.
    pub fn find(&self, offset: u64) -> Option<&Group> {
        self.0.get(self.0.partition_point(|group| group.text.end <= offset))
    }
}
