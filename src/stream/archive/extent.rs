//! The size of a frame or of a group of frames, which is the same idea in both formats.

/// Small frames are grouped until they hold about a chunk of text, which keeps their list short.
/// Four full BGZF members reach this, and still fit in a chunk of 256 KiB.
const FULL_GROUP: u64 = 250 << 10;

/// The most that a frame may take, compressed or not, since each thread holds one whole. An archive
/// with a larger one is decoded in order, so a false length costs no memory. It leaves room for
/// frames of 8 MiB that do not compress.
pub(super) const LARGEST_FRAME: u64 = 9 << 20;

/// What an archive claims of one frame, or of several in a row. Decoding them checks it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub compressed_len: u64,
    pub text_len: u64,
    /// The sum of the checksums that seek tables have for the frames, if they have any.
    pub checksum: Option<u32>,
}

impl Extent {
    /// The larger of its two lengths.
    pub fn size(self) -> u64 {
        self.compressed_len.max(self.text_len)
    }

    /// Whether these frames are enough for a group.
    pub fn is_full(self) -> bool {
        self.size() >= FULL_GROUP
    }

    pub fn add(&mut self, frame: Self) {
        self.compressed_len += frame.compressed_len;
        self.text_len += frame.text_len;
        self.checksum = self.checksum.into_iter().chain(frame.checksum).reduce(u32::wrapping_add);
    }
}
