//! Cuts output into frames of a fixed length, which the threads of a run compress.
//!
//! The frames go through a [`Window`] of their own, under the same rules as chunks. Where they are
//! cut depends only on the text, so any number of threads makes the same archive.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use super::{Compression, Encoder, Format, gzip, lock, zstd};
use crate::stream::Settings;
use crate::stream::memory::try_reserve;
use crate::stream::window::{Offer, Window, Workers, most_in_flight};

/// A writer that compresses on several threads, into BGZF or the Zstandard seekable format.
///
/// [`Runner::archive_writer`](crate::Runner::archive_writer) makes one that shares a runner's
/// threads. Only the calling thread writes. Flushing passes on the frames that are ready, and never
/// ends a frame early.
///
/// Call [`finish`](Self::finish). If it is dropped instead, all the text is written, but the archive
/// is left cut off, so that no reader takes it for complete.
///
/// ```
/// use tristream::{Compression, Input, Job, Runner};
///
/// let mut runner = Runner::new(Job::Ancient);
/// let mut writer = runner.archive_writer(Vec::new(), Compression::ZSTD);
/// runner.run_input(Input::bytes("b 101\n"), &mut writer)?;
/// let archive = writer.finish()?;
///
/// let mut round_trip = Vec::new();
/// runner.run_input(Input::bytes(&archive).decompress()?, &mut round_trip)?;
/// assert_eq!(round_trip, b"b 1 0 1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ArchiveWriter<W: Write> {
    /// `None` once the archive is finished, or has failed.
    output: Option<W>,
    settings: Settings,
    shared: Arc<Shared>,
    /// The text of the frame that is being filled.
    open: Vec<u8>,
    /// The lengths of the zstd frames that have been written, each as `[compressed, text]`.
    written: Vec<[u32; 2]>,
}

/// The part of a writer that all threads use.
struct Shared {
    compression: Compression,
    window: Window<Frame, ()>,
    idle_encoders: Mutex<Vec<Encoder>>,
}

#[derive(Default)]
struct Frame {
    text: Vec<u8>,
    compressed: Vec<u8>,
    error: Option<io::Error>,
}

impl<W: Write> ArchiveWriter<W> {
    /// A writer with threads of its own, one for each core.
    pub fn new(output: W, compression: Compression) -> Self {
        Self::sharing(Settings::default(), output, compression)
    }

    pub(crate) fn sharing(settings: Settings, output: W, compression: Compression) -> Self {
        let shared =
            Shared { compression, window: Window::new(()), idle_encoders: Mutex::default() };
        let shared = Arc::new(shared);
        Self { output: Some(output), settings, shared, open: Vec::new(), written: Vec::new() }
    }

    /// Writes the rest of the archive, flushes it, and returns the writer that it went to.
    ///
    /// # Errors
    ///
    /// If writing fails, or has failed before.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_all_frames()?;
        let mut output = self.output.take().ok_or_else(has_failed)?;
        match self.shared.compression.format {
            Format::Gzip => output.write_all(gzip::END_MARKER)?,
            Format::Zstd => output.write_all(&zstd::seek_table(&self.written)?)?,
        }
        output.flush().map(|()| output)
    }

    fn frame_len(&self) -> usize {
        match self.shared.compression.format {
            Format::Gzip => gzip::TASK_LEN,
            Format::Zstd => zstd::FRAME_LEN,
        }
    }

    fn push_open_frame(&mut self) {
        let mut frame = self.shared.window.spare(|_| true).unwrap_or_default();
        frame.text.clear();
        mem::swap(&mut frame.text, &mut self.open);
        self.shared.window.push(frame);
    }

    fn write_all_frames(&mut self) -> io::Result<()> {
        self.push_open_frame();
        self.write_frames(0)
    }

    /// Writes the frames that are ready, and helps to compress until at most `most` are in flight.
    fn write_frames(&mut self, most: usize) -> io::Result<()> {
        // After a failure the archive has a hole, so the output is not put back.
        let mut output = self.output.take().ok_or_else(has_failed)?;
        let Shared { window, compression, .. } = &*self.shared;
        let compress_one = || self.shared.compress_one();
        let workers = Workers::none(&compress_one);
        loop {
            let mut frame = match window.pop() {
                Some(ready) => ready,
                None if window.load().in_flight <= most => break,
                None => {
                    window.next(&workers, |_| Offer::End).ok().flatten().ok_or_else(has_failed)?
                }
            };
            if let Some(error) = frame.error.take() {
                return Err(error);
            }
            output.write_all(&frame.compressed)?;
            if compression.format == Format::Zstd {
                self.written.push([frame.compressed.len() as u32, frame.text.len() as u32]);
            }
            window.recycle(frame);
        }
        self.output = Some(output);
        Ok(())
    }
}

impl<W: Write> Write for ArchiveWriter<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // A full frame is sent off only now, so that the last frame is empty only if it is the first.
        if self.open.len() == self.frame_len() && !text.is_empty() {
            self.push_open_frame();
            let mut threads = 1;
            if let Some((pool, workers @ 1..)) = self.settings.choose_pool() {
                // A rayon job for each frame lets the workers that convert have their share of the pool.
                let shared = self.shared.clone();
                pool.spawn(move || _ = shared.compress_one());
                threads += workers;
            }
            self.write_frames(most_in_flight(threads) - 1)?;
        }
        let room = self.frame_len() - self.open.len();
        try_reserve(&mut self.open, room)?;
        self.open.write(&text[..text.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_frames(usize::MAX)?;
        self.output.as_mut().map_or(Ok(()), W::flush)
    }
}

impl<W: Write> Drop for ArchiveWriter<W> {
    fn drop(&mut self) {
        // The start of one more frame shows that something is missing. Some decoders would take a
        // shorter start for trailing junk, and pass over it.
        let frame_start = match self.shared.compression.format {
            Format::Gzip => &gzip::END_MARKER[..gzip::HEADER_LEN],
            Format::Zstd => zstd::SIGNATURE,
        };
        if let (Ok(()), Some(output)) = (self.write_all_frames(), &mut self.output) {
            let _ = output.write_all(frame_start);
        }
    }
}

impl<W: Write> fmt::Debug for ArchiveWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let compression = &self.shared.compression;
        f.debug_struct("ArchiveWriter").field("compression", compression).finish_non_exhaustive()
    }
}

impl Shared {
    /// Compresses the oldest unclaimed frame, and returns whether there was one.
    fn compress_one(&self) -> bool {
        self.window.work_on_one(|mut frame, _| {
            frame.error = self.compress(&frame.text, &mut frame.compressed).err();
            Ok(frame)
        })
    }

    fn compress(&self, text: &[u8], compressed: &mut Vec<u8>) -> io::Result<()> {
        let spare = lock(&self.idle_encoders).pop();
        let mut encode = match (spare, self.compression.format) {
            (Some(encoder), _) => encoder,
            (None, Format::Gzip) => gzip::encoder(self.compression.level)?,
            (None, Format::Zstd) => zstd::encoder(self.compression.level)?,
        };
        compressed.clear();
        encode(text, compressed)?;
        lock(&self.idle_encoders).push(encode);
        Ok(())
    }
}

fn has_failed() -> io::Error {
    io::Error::other("the archive is incomplete, because of an earlier failure")
}
