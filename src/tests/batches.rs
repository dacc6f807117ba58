//! The vector levels, and that each cuts a text into the same cases as a walk over its line ends.

use std::collections::HashSet;

use fearless_simd::dispatch;
use proptest::collection::vec;
use proptest::prelude::*;

use super::inputs::check;
use crate::Vectors;
use crate::lines::{Layout, for_each_batch};
use crate::stream::{PAD, PADDING, Text};

#[test]
fn levels_are_keys_and_the_default_is_the_widest() {
    let levels: HashSet<_> = Vectors::available().chain(Vectors::available()).collect();
    assert_eq!(levels.len(), Vectors::available().count());
    assert_eq!(Vectors::available().next(), Some(Vectors::default()));
}

/// The lines go down to empty ones, which are denser than those of any workload.
#[test]
fn every_level_finds_every_case() {
    let lens =
        prop_oneof![vec(0..2_usize, 0..900), vec(0..6_usize, 0..900), vec(0..90_usize, 0..300)];
    check(100, (lens, any::<bool>()), |(lens, is_crlf)| {
        let end = if is_crlf { "\r\n" } else { "\n" };
        let lines: Vec<_> = lens.iter().map(|&len| "x".repeat(len) + end).collect();
        let padded = [lines.concat().into_bytes(), vec![PAD; PADDING]].concat();
        for layout in [Layout::OneLine, Layout::TwoLines] {
            let cases = lines.chunks_exact(layout as usize);
            let expected: Vec<_> = cases.map(|lines| lines.concat().into_bytes()).collect();
            for vectors in Vectors::available() {
                let (text, mut found) = (Text { padded: &padded, vectors }, Vec::new());
                dispatch!(vectors.0, simd => for_each_batch(simd, text, layout, text.line_end_len(), |batch| {
                    found.extend((0..batch.count).map(|at| batch.case(at).to_vec()));
                    batch.count
                }));
                assert_eq!(found, expected, "{}", vectors.name());
            }
        }
    });
}
