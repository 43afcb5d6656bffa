//! What must hold for any input. Each check panics if it does not. The fuzz targets call them, and so does
//! `repl/tests/it/fuzzed.rs`, on the files in `fuzz/inputs`.

mod batches;
mod cells;
mod commands;
mod conditions;
mod files;
mod models;
mod recipes;

use std::time::{Duration, Instant};

use limen::{Context, Data, ErrorKind, Report};

pub use batches::batches;
pub use cells::cells;
pub use commands::commands;
pub use conditions::condition;
pub use files::{arff, libsvm, parquet, table};
pub use models::{libsvm_model, model};
pub use recipes::recipes;

/// Synthetic: with missing values and three classes, sparse, and plain.
const TABLES: [&str; 3] = [
    "size,colour,class\n1,red,a\n2,,a\n2.5,blue,a\n3,red,a\n6,blue,b\n,blue,b\n7,red,b\n9,red,c\n8,blue,c\n",
    "a 1:1\na 2:2 40:1\nb 3:1\nb 3:2 9:1\nc 20:3\nc 21:1\n",
    "x,y,class\n1,2,no\n2,2,no\n2,2,no\n3,1,no\n4,5,no\n5,3,no\n1,4,no\n4,4,yes\n5,5,yes\n6,4,yes\n2,2,yes\n",
];

/// Synthetic: a column of each type, with an id and missing values.
const DATED_TABLE: &str = "loan_id,day,amount,region,note,class
a,2025-01-31,$5,east,it was paid late,bad
b,2025-02-01 09:30,$7.50,west,it was paid in time,good
c,2025-02-01,N/A,east,they have moved house,good
d,2025-03-01,$1,,it was never paid,bad
e,2025-04-01,$2,south,all is well so far,good
f,2025-05-01,$9,east,it is late once more,bad
g,2025-06-01,$3,west,they paid it early,good
";

const SETTINGS: &str = "threads=1 memory_mb=32";

fn context() -> Context {
    thread_local!(static TEMPLATE: Context = {
        let mut context = Context::new();
        limen::set(&mut context, SETTINGS).unwrap();
        context
    });
    TEMPLATE.with(Context::same_settings)
}

/// Long work is not a bug, but work that cannot be cancelled is, and shows as the fuzzer's timeout.
fn context_with_timeout() -> Context {
    let (mut context, started) = (context(), Instant::now());
    context.set_progress(move |_| started.elapsed() < Duration::from_millis(40));
    context
}

fn data(text: &[u8], options: &str) -> Option<Data> {
    let (data, report) = allowed(limen::data_from_bytes(&mut context(), "input", text, options))?;
    printable(Ok(report));
    Some(data)
}

/// Input may be refused, but not by a panic, nor in words that could drive a terminal.
fn allowed<T>(result: limen::Result<T>) -> Option<T> {
    let check = |error: &limen::Error| {
        assert!(error.kind() != ErrorKind::Internal, "{error}");
        assert_escaped(&error.to_string());
    };
    result.inspect_err(check).ok()
}

fn printable(result: limen::Result<Report>) -> Option<Report> {
    allowed(result).inspect(|report| {
        assert_escaped(&report.to_string().replace('\n', ""));
        assert_escaped(&report.warnings().concat());
        serde_json::to_string(report).unwrap();
    })
}

fn assert_escaped(text: &str) {
    assert!(!text.contains(limen::internal::could_drive_a_terminal), "{text:?}");
}
