#![no_main]

// limen turns the parquet crate's panics into errors, so only one that gets out is a failure.
libfuzzer_sys::fuzz_target!(init: std::panic::set_hook(Box::new(|panic| eprintln!("{panic}"))), |input: &[u8]| {
    checks::parquet(input)
});
