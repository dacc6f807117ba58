//! Text that is built from copies of a fixed size, which are much quicker than exact ones.

/// The most that is copied at once.
const LONGEST_COPY: usize = 64;

/// One piece of a workload's text.
#[derive(Default)]
pub(super) struct PieceBuffer {
    buffer: Vec<u8>,
    len: usize,
}

impl PieceBuffer {
    /// Empties it, and makes room for `capacity` bytes.
    pub fn reset(&mut self, capacity: usize) {
        if self.buffer.len() < capacity + LONGEST_COPY {
            self.buffer = vec![0; capacity + LONGEST_COPY];
        }
        self.len = 0;
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Copies all of `bytes` but advances only by `len`, so the next copy overwrites the excess.
    #[inline(always)]
    pub fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        const { assert!(N <= LONGEST_COPY) };
        let start = self.len;
        self.len += len;
        *self.buffer[start..].first_chunk_mut().expect("`reset` has made room") = *bytes;
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, text: &Padded<N>) {
        self.push_prefix(&text.bytes, text.len.into());
    }
}

/// Up to `N` bytes of text, padded to that size.
pub(super) struct Padded<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Padded<N> {
    pub fn new(text: impl IntoIterator<Item = u8>) -> Self {
        let mut padded = Self { bytes: [0; N], len: 0 };
        for byte in text {
            padded.bytes[usize::from(padded.len)] = byte;
            padded.len += 1;
        }
        padded
    }
}
