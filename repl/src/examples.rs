//! The example data and command files, built in so that they are available wherever the program is installed.

use std::path::Path;

/// What `$here` expands to in a built-in command file.
pub const FOLDER: &str = "<examples>";

pub struct Example {
    pub name: &'static str,
    /// Within `examples/`.
    file: &'static str,
    pub bytes: &'static [u8],
    pub about: &'static str,
}

macro_rules! example {
    ($name:literal, $file:literal, $about:literal) => {
        Example {
            name: $name,
            file: $file,
            bytes: include_bytes!(concat!("../../examples/", $file)),
            about: $about,
        }
    };
}

pub const DATA: &[Example] = &[
    example!(
        "credit",
        "data/german_credit.csv",
        "1,000 German loans, 300 of them bad (H. Hofmann, UCI, CC BY 4.0)"
    ),
    example!(
        "yeast",
        "data/yeast4.csv",
        "1,484 proteins, 51 of a rare site (K. Nakai, UCI and KEEL, CC BY 4.0)"
    ),
    example!("loans", "data/loans.csv", "Synthetic: 3,000 dated loans, with ids, amounts of money and text"),
    example!(
        "thyroid",
        "data/thyroid.csv",
        "3,772 patients, 231 of them sick (R. Quinlan, Garavan Institute, UCI, CC BY 4.0)"
    ),
    example!("clusters", "data/clusters.csv", "Synthetic: three classes in a plane"),
    example!("middle", "data/middle.csv", "Synthetic: a class between the two halves of another"),
    example!("xor", "data/xor.csv", "Synthetic: exclusive or"),
];

pub const SCRIPTS: &[Example] = &[
    example!("credit", "credit.lim", "Why balancing the classes is not the same as counting the costs"),
    example!("yeast", "yeast.lim", "Compares five recipes, and draws yeast-roc.svg"),
    example!(
        "lending",
        "lending.lim",
        "From raw loans to lending.html, with each loan's own costs and reasons"
    ),
    example!(
        "clinical",
        "clinical.lim",
        "From patients' records to clinical.html, with odds ratios and calibration"
    ),
    example!("textbook", "textbook.lim", "Draws feature maps, ambiguous regions and edited rows"),
];

/// The example that `path` names. A file of that name comes first.
pub fn find(among: &'static [Example], path: &Path) -> Option<&'static Example> {
    let is_named = |example: &&Example| {
        let file = Path::new(example.file);
        path == example.name
            || Some(path.as_os_str()) == file.file_stem()
            || path == Path::new(FOLDER).join(file)
    };
    among.iter().find(is_named).filter(|_| !path.is_file())
}
