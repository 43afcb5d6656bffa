//! How lines and markers look. Series differ in dashes or shape as well as colour, so they survive greyscale.

use svg::node::element::Path;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without the yellow that white paper hides.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const DASHES: [&str; 5] = ["none", "7 2.5", "2 2", "9 2.5 2 2.5", "4 4"];
/// Paths from a marker's centre: a disc, a triangle, a square, a diamond and an upturned triangle.
const SHAPES: [&str; 5] = [
    "m-2.8 0a2.8 2.8 0 1 0 5.6 0a2.8 2.8 0 1 0-5.6 0",
    "m0-4l3.5 6h-7z",
    "m-2.6-2.6h5.2v5.2h-5.2z",
    "m0-3.7l3.7 3.7-3.7 3.7-3.7-3.7z",
    "m0 4l3.5-6h-7z",
];
const RING: &str = "m-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0";

/// The number of series that can have distinct markers.
pub const MAX_SERIES: usize = COLOURS.len() * SHAPES.len();
pub const FOREGROUND: &str = "#222222";

#[derive(Clone, Copy)]
pub enum PlotStyle {
    Line { colour: &'static str, width: f64, dashes: &'static str },
    Marker { colour: &'static str, shape: &'static str, width: f64, fill_opacity: f64 },
    Region { colour: &'static str, opacity: f64 },
}

fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

impl PlotStyle {
    pub const BOUNDARY: Self = Self::Line { colour: FOREGROUND, width: 1.2, dashes: "none" };
    pub const GUIDE: Self = Self::Line { colour: FOREGROUND, width: 0.9, dashes: "5 3" };
    pub const CHANCE: Self = Self::Line { colour: "#777777", width: 1.0, dashes: "1.5 3" };
    pub const HULL: Self = Self::Line { colour: "#cccccc", width: 4.5, dashes: "none" };
    pub const INTERVAL: Self = Self::Line { colour: "#999999", width: 1.2, dashes: "none" };
    pub const BAND: Self = Self::Region { colour: "#777777", opacity: 0.18 };
    pub const AMBIGUOUS: Self = Self::Region { colour: "#555555", opacity: 0.3 };
    pub const UNKNOWN: Self =
        Self::Marker { colour: "#777777", shape: SHAPES[0], width: 0.7, fill_opacity: 0.4 };
    pub const RING: Self = Self::Marker { colour: "#555555", shape: RING, width: 0.5, fill_opacity: 0.0 };
    pub const BEST: Self = Self::Marker { colour: FOREGROUND, shape: RING, width: 1.8, fill_opacity: 0.0 };

    pub fn line(series: usize) -> Self {
        Self::Line { colour: colour(series), width: 1.7, dashes: DASHES[series % DASHES.len()] }
    }

    pub fn marker(series: usize, is_filled: bool) -> Self {
        let (shape, fill_opacity) = (SHAPES[series % SHAPES.len()], if is_filled { 0.7 } else { 0.0 });
        Self::Marker { colour: colour(series), shape, width: 0.7, fill_opacity }
    }

    /// For a row that a sampler removed.
    pub fn cross(series: usize) -> Self {
        Self::Marker { colour: colour(series), shape: "m-3-3l6 6m0-6l-6 6", width: 1.0, fill_opacity: 0.0 }
    }

    pub fn region(series: usize) -> Self {
        Self::Region { colour: colour(series), opacity: 0.13 }
    }

    pub fn bar(series: usize) -> Self {
        Self::Region { colour: colour(series), opacity: 0.65 }
    }

    /// Draws the path `data`.
    pub fn path(self, data: String) -> Path {
        let path = Path::new().set("d", data);
        match self {
            Self::Line { colour, width, dashes } => path
                .set("fill", "none")
                .set("stroke", colour)
                .set("stroke-width", width)
                .set("stroke-dasharray", dashes),
            Self::Marker { colour, width, fill_opacity, .. } => path
                .set("fill", colour)
                .set("fill-opacity", fill_opacity)
                .set("stroke", colour)
                .set("stroke-width", width),
            Self::Region { colour, opacity } => {
                path.set("fill", colour).set("fill-opacity", opacity).set("fill-rule", "evenodd")
            }
        }
    }

    /// Its sample in a legend, around the origin.
    pub fn key(self) -> Path {
        self.path(match self {
            Self::Line { .. } => "M-13 0h26".into(),
            Self::Marker { shape, .. } => format!("M0 0{shape}"),
            Self::Region { .. } => "M-13-7h26v14h-26z".into(),
        })
    }
}
