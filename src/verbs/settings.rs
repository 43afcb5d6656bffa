//! The verb `set`.

use super::Verb;
use crate::base::{Context, Result};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub(super) const SET: Verb = Verb {
    name: "set",
    options: &[
        Spec::new("seed", Kind::at_least(0), "the seed of every random draw; at first 0"),
        Spec::new(
            "threads",
            Kind::Integer { min: 1, max: 1024, or: &[] },
            "how many threads a command may use; at first all cores",
        ),
        Spec::new(
            "memory_mb",
            Kind::Integer { min: 1, max: 1 << 30, or: &[] },
            "the memory limit; at first what the process may use",
        ),
    ],
};

/// Changes the context's `seed`, `threads` or `memory_mb`, and reports all three with the SIMD level.
pub fn set(context: &mut Context, options: &str) -> Result<Report> {
    let settings = Settings::parse(SET.name, SET.options, options)?;
    context.seed = settings.optional("seed").unwrap_or(context.seed);
    context.threads = settings.optional("threads").unwrap_or(context.threads);
    context.memory_mb = settings.optional("memory_mb").unwrap_or(context.memory_mb);
    Ok(Report::new()
        .with_value("seed", context.seed as f64)
        .with_value("threads", context.threads)
        .with_value("memory_mb", context.memory_mb)
        .with_value("simd", context.simd.name()))
}
