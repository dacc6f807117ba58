//! Archives in and out: any thread count, shards, joins, cuts, damage and pauses.

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use flate2::read::GzEncoder;
use xxhash_rust::xxh64::xxh64;

use super::comparison::{Knobs, Trickle};
use super::inputs::utf16;
use crate::{Amount, Compression, Error, Generator, Input, Job, Runner, Shard, Workload};

const FORMATS: [Compression; 2] = [Compression::GZIP, Compression::ZSTD];

/// Cases that fill a few frames, and their answers.
static SAMPLE: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let mut cases = Vec::new();
    Generator::new(Workload::Jg)
        .amount(Amount::Bytes(1_200_000))
        .unwrap()
        .write_to(&mut cases)
        .unwrap();
    let answers = answer(Input::bytes(&cases), None).unwrap();
    (cases, answers)
});

fn compress(text: &[u8], compression: Compression, threads: usize, piece: usize) -> Vec<u8> {
    let runner = Runner::new(Job::Jg).threads(NonZeroUsize::new(threads).unwrap());
    let mut writer = runner.archive_writer(Vec::new(), compression);
    text.chunks(piece)
        .try_for_each(|piece| writer.write_all(piece).and_then(|()| writer.flush()))
        .unwrap();
    writer.finish().unwrap()
}

fn answer(input: Input, shard: Option<Shard>) -> io::Result<Vec<u8>> {
    let mut input = input.decompress()?;
    if let Some(shard) = shard {
        input = input.shard(shard)?;
    }
    let mut runner = Runner::new(Job::Jg).threads(NonZeroUsize::new(5).unwrap());
    let mut output = Vec::new();
    runner.run_input(input, &mut output)?;
    Ok(output)
}

fn answer_in_shards(archive: &[u8], count: u64) -> io::Result<Vec<u8>> {
    let parts = (1..=count).map(|number| answer(Input::bytes(archive), Shard::new(number, count)));
    parts.collect::<io::Result<Vec<_>>>().map(|parts| parts.concat())
}

/// A seekable archive of these texts, whose table gets the length of each through `claim`.
fn seekable(texts: &[&[u8]], claim: impl Fn(u32) -> u32) -> Vec<u8> {
    seekable_with(texts, claim, false)
}

/// The frames have no checksums of their own, as from the format's example encoder.
fn seekable_with(texts: &[&[u8]], claim: impl Fn(u32) -> u32, has_checksums: bool) -> Vec<u8> {
    let (mut archive, mut entries) = (Vec::new(), Vec::new());
    for text in texts {
        let frame = zstd::bulk::compress(text, 1).unwrap();
        entries.extend([frame.len() as u32, claim(text.len() as u32)]);
        entries.extend(has_checksums.then(|| xxh64(text, 0) as u32));
        archive.extend(frame);
    }
    let header = [0x184D_2A5E, 4 * entries.len() as u32 + 9];
    let numbers = [&header[..], &entries, &[texts.len() as u32]].concat();
    archive.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    archive.extend([u8::from(has_checksums) << 7, 0xB1, 0xEA, 0x92, 0x8F]);
    archive
}

#[test]
fn the_same_text_gives_the_same_archive() {
    for compression in FORMATS {
        let archive = compress(&SAMPLE.0, compression, 1, usize::MAX);
        assert!(compress(&SAMPLE.0, compression, 64, 7001) == archive);
        assert!(answer(Input::bytes(&archive), None).unwrap() == SAMPLE.1);
        assert!(answer(Input::reader(Trickle(&archive, 999)), None).unwrap() == SAMPLE.1);
    }
}

#[test]
fn joined_archives_are_read_whole_and_in_shards() {
    let (cases, answers) = &*SAMPLE;
    for compression in FORMATS {
        let parts = [&[], &cases[..600_001], &[], &cases[600_001..]];
        let archive = parts.map(|part| compress(part, compression, 2, usize::MAX)).concat();
        for count in [1, 2, 7] {
            assert!(answer_in_shards(&archive, count).unwrap() == *answers);
        }
        assert_eq!(answer_in_shards(&compress(b"", compression, 1, 1), 2).unwrap(), b"");
    }
}

#[test]
fn utf16_in_an_archive_is_read_in_shards() {
    let text = utf16(str::from_utf8(&SAMPLE.0).unwrap(), u16::to_le_bytes);
    let archive = compress(&text, Compression::ZSTD, 2, usize::MAX);
    assert!(answer_in_shards(&archive, 3).unwrap() == SAMPLE.1);
}

#[test]
fn frames_and_chunks_of_any_length_give_the_same_answers() {
    let (cases, answers) = (SAMPLE.0.repeat(3), SAMPLE.1.repeat(3));
    for frame_len in [5000, 2 << 20, 3 << 20] {
        let archive = seekable(&Vec::from_iter(cases.chunks(frame_len)), |len| len);
        assert!(answer_in_shards(&archive, 2).unwrap() == answers);
        let mut runner =
            Knobs { chunk_len: 77_777, threads: 3, level: 0 }.apply(Runner::new(Job::Jg));
        let mut output = Vec::new();
        runner.run_input(Input::bytes(&archive).decompress().unwrap(), &mut output).unwrap();
        assert!(output == answers);
    }
}

#[test]
fn a_shard_does_not_decode_the_frames_of_others() {
    for compression in FORMATS {
        let mut archive = compress(&SAMPLE.0.repeat(4), compression, 2, usize::MAX);
        let last = answer(Input::bytes(&archive), Shard::new(4, 4)).unwrap();
        let in_second = archive.len() * 3 / 8;
        archive[in_second] ^= 1;
        assert!(answer(Input::bytes(&archive), Shard::new(4, 4)).unwrap() == last);
        assert!(answer(Input::bytes(&archive), Shard::new(2, 4)).is_err());
    }
}

/// BGZF is listed as the run goes, so other gzip in its middle comes to light only late.
#[test]
fn ordinary_gzip_between_two_bgzf_files_is_read_whole() {
    let (cases, answers) = (SAMPLE.0.repeat(3), SAMPLE.1.repeat(3));
    let utf16 = utf16(str::from_utf8(&cases).unwrap(), u16::to_be_bytes);
    for text in [[b"\xEF\xBB\xBF", &cases[..], b"\x1A"].concat(), utf16] {
        let mut middle = Vec::new();
        GzEncoder::new(&text[2_000_001..3_000_000], Default::default())
            .read_to_end(&mut middle)
            .unwrap();
        let bgzf = |text| compress(text, Compression::GZIP, 2, usize::MAX);
        let archive = [bgzf(&text[..2_000_001]), middle, bgzf(&text[3_000_000..])].concat();
        assert!(answer(Input::bytes(&archive), None).unwrap() == answers);
        assert_eq!(answer_in_shards(&archive, 2).unwrap_err().kind(), io::ErrorKind::NotSeekable);

        let open = || Input::bytes(&archive).decompress().unwrap();
        assert!(io::read_to_string(open().into_text().unwrap()).unwrap().as_bytes() == cases);
        let input = open();
        assert_eq!(input.size(), None);
        assert!(Runner::new(Job::Jg).check(input, Input::bytes(&answers)).unwrap().is_right());
    }
}

#[test]
fn the_size_of_an_archive_is_estimated_at_once_and_found_on_demand() {
    let cases = SAMPLE.0.repeat(4);
    for compression in FORMATS {
        let archive = compress(&cases, compression, 2, usize::MAX);
        let (input, len) = (Input::bytes(&archive).decompress().unwrap(), cases.len() as u64);
        assert!(input.size_hint().unwrap().abs_diff(len) < len / 50);
        assert_eq!([input.size(), input.size_hint()], [Some(len); 2]);
    }
}

#[test]
fn a_false_seek_table_loses_nothing_silently() {
    let case = &b"1\nSET R1\n"[..];
    let both = "0001100000100000\n".repeat(2);
    for claim in [0, 8, 10] {
        assert!(answer(Input::bytes(&seekable(&[case, case], |_| claim)), None).is_err());
    }
    // A huge claim, and a table that covers only a part, leave the frames to be read in order.
    let plain = zstd::bulk::compress(case, 1).unwrap();
    let one = seekable(&[case], |len| len);
    for archive in
        [seekable(&[case, case], |_| u32::MAX), [&*plain, &one].concat(), [one, plain].concat()]
    {
        assert_eq!(answer(Input::bytes(&archive), None).unwrap(), both.as_bytes());
        assert_eq!(answer_in_shards(&archive, 2).unwrap_err().kind(), io::ErrorKind::NotSeekable);
    }
}

#[test]
fn frames_that_a_seek_table_lists_must_be_there() {
    let case = &b"1\nSET R1\n"[..];
    let (whole, frame) = (seekable(&[case; 3], |len| len), zstd::bulk::compress(case, 1).unwrap());
    for lost in 1..=3 {
        let rest = &whole[lost * frame.len()..];
        for archive in [rest.into(), [&whole, rest].concat(), [rest, &whole].concat()] {
            for input in [Input::bytes(&archive), Input::reader(Trickle(&archive, 5))] {
                let error = answer(input, None).unwrap_err().to_string();
                assert!(error.ends_with("it lacks frames that its seek table lists"), "{error}");
            }
        }
    }
}

#[test]
fn only_a_whole_signature_makes_an_archive() {
    let text_of = |input: Input| -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        input.decompress()?.into_text()?.read_to_end(&mut text).map(|_| text)
    };
    for text in [&b"(\xB5s),pos\n"[..], b"(\xB5/s)\n", b"(\n", b"BZh,11\n", b"BZh91", b"P*M", b"PK"]
    {
        assert_eq!(text_of(Input::bytes(text)).unwrap(), text);
        assert_eq!(text_of(Input::reader(Trickle(text, 1))).unwrap(), text);
    }
    for cut in [&b"\x1F"[..], b"\x1F\x8B", b"(", b"(\xB5", b"(\xB5/", b"(\xB5/\xFD"] {
        for input in [Input::bytes(cut), Input::reader(Trickle(cut, 1))] {
            assert!(text_of(input).unwrap_err().to_string().contains("cut off"), "{cut:?}");
        }
    }
}

#[test]
fn the_checksums_of_a_seek_table_catch_every_changed_bit() {
    let cases = "0\n0000010000100010\n1\nSET R1\n1\nMUL R12,R30\n";
    let texts = [&cases[..19], "", &cases[19..]].map(str::as_bytes);
    let (checked, unchecked) =
        (seekable_with(&texts, |len| len, true), seekable(&texts, |len| len));
    // Many groups of frames, each with both kinds of table.
    let by_turns = [&unchecked[..], &checked].concat().repeat(5000);
    let answers = answer(Input::bytes(&cases.repeat(10_000)), None).unwrap();
    assert!(answer_in_shards(&by_turns, 3).unwrap() == answers);

    let archive = [&unchecked[..], &checked, &checked].concat();
    let answers = answer(Input::bytes(&cases.repeat(3)), None).unwrap();
    assert_eq!(answer_in_shards(&archive, 2).unwrap(), answers);
    assert_eq!(answer(Input::reader(Trickle(&archive, 3)), None).unwrap(), answers);
    for bit in 8 * unchecked.len()..8 * archive.len() {
        let mut damaged = archive.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        for input in [Input::bytes(&damaged), Input::reader(Trickle(&damaged, 1 + bit % 50))] {
            match answer(input, None) {
                Ok(found) => assert_eq!(found, answers, "bit {bit}"),
                Err(error) => {
                    assert!(error.to_string().contains("zstd data"), "bit {bit}: {error}")
                }
            }
        }
    }
}

#[test]
fn an_archive_that_is_cut_between_two_frames_is_a_read_error() {
    let gzip = compress(&SAMPLE.0, Compression::GZIP, 2, usize::MAX);
    let zstd = compress(&SAMPLE.0, Compression::ZSTD, 2, usize::MAX);
    let first_block = 1 + usize::from(u16::from_le_bytes([gzip[16], gzip[17]]));
    let first_frame = zstd::zstd_safe::find_frame_compressed_size(&zstd).unwrap();
    for cut in [&gzip[..first_block], &zstd[..first_frame]] {
        let error = answer(Input::bytes(cut), None).unwrap_err();
        assert!(error.to_string().contains("cut off or damaged"), "{error}");
    }
}

#[test]
fn a_writer_that_is_dropped_leaves_its_text_in_a_cut_archive() {
    for compression in FORMATS {
        let (mut runner, mut archive, mut output) =
            (Runner::new(Job::Ancient), Vec::new(), Vec::new());
        runner.archive_writer(&mut archive, compression).write_all(b"b 11\n").unwrap();
        let result = runner.run_input(Input::bytes(&archive).decompress().unwrap(), &mut output);
        assert!(matches!(result, Err(Error::Read(_))) && output == b"a 1 0\n");
    }
}

#[test]
fn a_failed_write_is_never_followed_by_a_finished_archive() {
    for compression in FORMATS {
        let mut room = [0; 1000];
        let mut writer = Runner::new(Job::Jg).archive_writer(&mut room[..], compression);
        let _ = writer.write_all(&SAMPLE.0);
        assert!(writer.finish().is_err());
    }
}

/// The engine asks again and again while a pipe is empty, the more so the more threads it has.
#[test]
fn a_decoder_outlasts_any_number_of_pauses() {
    struct Pauses<'a>(Trickle<'a>, usize);

    impl Read for Pauses<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.1 += 1;
            let is_pausing = self.1 > 50 && !self.1.is_multiple_of(50);
            if is_pausing { Err(io::ErrorKind::WouldBlock.into()) } else { self.0.read(buffer) }
        }
    }
    let cases = &SAMPLE.0[..200_000];
    for compression in FORMATS {
        // The first archive is over before the pauses start, so that its start can be sniffed.
        let archive = [&cases[..100], &cases[100..]]
            .map(|it| compress(it, compression, 1, usize::MAX))
            .concat();
        let input = Input::reader(Pauses(Trickle(&archive, 17), 0));
        let (mut text, mut found) = (input.decompress().unwrap().into_text().unwrap(), Vec::new());
        while let Err(error) = text.read_to_end(&mut found) {
            assert_eq!(error.kind(), io::ErrorKind::WouldBlock, "{error}");
        }
        assert!(found == cases);
    }
}
