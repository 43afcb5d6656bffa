//! What the text of cells means: numbers as people write them, dates, missing values, and the type of a whole column.
//! Files and data frames share these rules.

mod amounts;
mod dates;
mod inference;
mod markers;
mod numeric;
mod rules;
mod spellings;
mod survey;
mod temporal;

pub use amounts::{Amount, DecimalMark, could_group_thousands};
pub use dates::{
    DateOrder, DateReadings, SECONDS_PER_DAY, civil, date_of_digits, date_of_serial, format_date,
};
pub use inference::{TableReading, read_columns};
pub use markers::{QUOTED_NA, as_literal, is_dash, is_missing, is_missing_class, is_missing_number};
pub use rules::{CELL_OPTIONS, ReadRules};
pub use spellings::{SpellingEncoder, Spellings};
pub use survey::{CellSource, ColumnReading, ColumnText, PlainNumbers, is_list_of_codes};
