#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| checks::libsvm_model(input));
