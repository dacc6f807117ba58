//! Holds `calc` against its plain model.
#![no_main]

libfuzzer_sys::fuzz_target!(|data| tristream::tests::fuzz(tristream::Job::Calc, data));
