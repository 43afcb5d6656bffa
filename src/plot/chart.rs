//! Square panels side by side, with a legend to their right or below them, where it covers nothing.

use indexmap::IndexSet;
use svg::node::element::{ClipPath, Group, Rectangle, Text};
use svg::{Document, Node};

use super::axis::PlotAxis;
use super::style::{FOREGROUND, PlotStyle};
use crate::base::wording::{escape_controls, shortened};

/// Lengths are in pixels.
const PANEL_SIZE: f64 = 400.0;
const TOP_MARGIN: f64 = 34.0;
const BOTTOM_MARGIN: f64 = 52.0;
const PANEL_SPACING: f64 = 20.0;
const FONT_SIZE: f64 = 13.0;
const LINE_HEIGHT: f64 = 21.0;

/// The number of characters that fit along a panel's side.
pub const MAX_TITLE_LENGTH: usize = 56;

pub type PlotPoint = [f64; 2];

pub struct Chart {
    pub panels: Vec<Panel>,
    /// Each entry's styles are drawn one over another.
    pub legend: Vec<(Vec<PlotStyle>, String)>,
}

pub struct Panel {
    title: String,
    axes: [PlotAxis; 2],
    layers: Group,
}

impl Panel {
    pub fn new(title: String, axes: [PlotAxis; 2]) -> Self {
        Self { title, axes, layers: Group::new().set("stroke-linejoin", "round") }
    }

    /// Converts data coordinates to pixels, rounded to a tenth.
    fn to_pixels(&self, [x, y]: PlotPoint) -> PlotPoint {
        [self.axes[0].fraction(x), 1.0 - self.axes[1].fraction(y)]
            .map(|fraction| (fraction * PANEL_SIZE * 10.0).round() / 10.0 + 0.0)
    }

    /// One path through each of the `strokes`.
    pub fn lines(&mut self, strokes: impl IntoIterator<Item = Vec<PlotPoint>>, style: PlotStyle) {
        let data = strokes
            .into_iter()
            .map(|points| stroke(points.into_iter().map(|point| self.to_pixels(point)).collect()));
        self.layers.append(style.path(data.collect()));
    }

    /// A line whose x is non-decreasing. In each half pixel it keeps the first, highest, lowest and last point, which
    /// looks the same however many there are (Jugel and others, 2014).
    pub fn curve(&mut self, points: impl Iterator<Item = PlotPoint>, style: PlotStyle) {
        let mut columns: Vec<[PlotPoint; 4]> = Vec::new();
        for point in points.map(|point| self.to_pixels(point)) {
            match columns.last_mut() {
                Some([first, top, bottom, last]) if point[0] - first[0] < 0.5 => {
                    *top = if point[1] < top[1] { point } else { *top };
                    *bottom = if point[1] > bottom[1] { point } else { *bottom };
                    *last = point;
                }
                _ => columns.push([point; 4]),
            }
        }
        let in_order = |[first, top, bottom, last]: [PlotPoint; 4]| {
            if last[1] < first[1] { [first, bottom, top, last] } else { [first, top, bottom, last] }
        };
        self.layers.append(style.path(stroke(columns.into_iter().flat_map(in_order).collect())));
    }

    /// If there are very many markers, overlapping ones are drawn as one. An isolated point is always shown.
    pub fn markers(&mut self, points: impl IntoIterator<Item = PlotPoint>, style: PlotStyle) {
        const MAX_MARKERS: usize = 5000;
        let PlotStyle::Marker { shape, .. } = style else { return };
        let mut pixels: Vec<PlotPoint> = points.into_iter().map(|point| self.to_pixels(point)).collect();
        for cell in [0.5, 1.0, 2.0, 3.0, 4.0, 6.0] {
            let mut taken = IndexSet::<_, foldhash::fast::RandomState>::default();
            pixels.retain(|pixel| taken.insert(pixel.map(|along| (along / cell) as i32)));
            if pixels.len() <= MAX_MARKERS {
                break;
            }
        }
        self.layers.append(style.path(pixels.iter().map(|[x, y]| format!("M{x} {y}{shape}")).collect()));
    }

    /// The width of the y axis's labels and title.
    fn left_margin(&self) -> f64 {
        36.0 + self.axes[1].ticks().iter().map(|(_, label)| width_of(label)).fold(0.0, f64::max)
    }

    /// `clip` is the id of the path that its layers are clipped to.
    fn framed(self, clip: &str) -> Group {
        let (mut group, mut ticks) = (Group::new(), String::new());
        for (value, label) in self.axes[0].ticks() {
            let x = self.to_pixels([value, 0.0])[0];
            ticks += &format!("M{x} {PANEL_SIZE}v5");
            group.append(text(&label, [x, PANEL_SIZE + 19.0], "middle"));
        }
        for (value, label) in self.axes[1].ticks() {
            let y = self.to_pixels([0.0, value])[1];
            ticks += &format!("M0 {y}h-5");
            group.append(text(&label, [-8.0, (y + 4.5).round()], "end"));
        }
        let title = |title: &str, at| text(&shortened(title, MAX_TITLE_LENGTH), at, "middle");
        let frame = PlotStyle::Line { colour: FOREGROUND, width: 1.0, dashes: "none" };
        group
            .add(title(&self.title, [PANEL_SIZE / 2.0, -12.0]))
            .add(title(&self.axes[0].title, [PANEL_SIZE / 2.0, PANEL_SIZE + 40.0]))
            .add(
                title(&self.axes[1].title, [-PANEL_SIZE / 2.0, 18.0 - self.left_margin()])
                    .set("transform", "rotate(-90)"),
            )
            .add(self.layers.set("clip-path", format!("url(#{clip})")))
            .add(frame.path(format!("M0 0H{PANEL_SIZE}V{PANEL_SIZE}H0z{ticks}")))
    }
}

impl Chart {
    pub fn into_document(self) -> Document {
        self.laid_out("limen-panel", false)
    }

    /// As the chart of this `number` in a page of HTML, where it may be narrow.
    pub fn into_inline(self, number: usize) -> Document {
        let name = self.panels.first().map(|panel| escape_controls(&panel.title)).unwrap_or_default();
        let mut document =
            self.laid_out(&format!("panel-{number}"), true).set("role", "img").set("aria-label", name);
        document.get_attributes_mut().and_then(|all| all.remove("xmlns"));
        document
    }

    fn laid_out(self, clip: &str, has_legend_below: bool) -> Document {
        let moved = |group: Group, [x, y]: PlotPoint| group.set("transform", format!("translate({x} {y})"));
        let (mut parts, mut left) = (Vec::new(), 0.0);
        for panel in self.panels {
            let margin = panel.left_margin();
            parts.push(moved(panel.framed(clip), [left + margin, TOP_MARGIN]));
            left += margin + PANEL_SIZE + PANEL_SPACING;
        }
        let (mut width, mut top) = (left, TOP_MARGIN + 8.0);
        if has_legend_below {
            (left, top) = (left - PANEL_SIZE - PANEL_SPACING, top + PANEL_SIZE + BOTTOM_MARGIN);
        }
        for (styles, label) in &self.legend {
            let keys = styles.iter().fold(Group::new(), |group, style| group.add(style.key()));
            parts.push(moved(keys.add(text(label, [21.0, 4.5], "start")), [left + 13.0, top]));
            width = width.max(left + 44.0 + width_of(label));
            top += LINE_HEIGHT;
        }
        let height = top.max(TOP_MARGIN + PANEL_SIZE + BOTTOM_MARGIN);
        let document = Document::new()
            .set("viewBox", (0, 0, width, height))
            .set("width", width)
            .set("height", height)
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", FONT_SIZE)
            .set("fill", FOREGROUND)
            .add(
                ClipPath::new()
                    .set("id", clip)
                    .add(Rectangle::new().set("width", PANEL_SIZE).set("height", PANEL_SIZE)),
            )
            .add(Rectangle::new().set("width", width).set("height", height).set("fill", "#ffffff"));
        parts.into_iter().fold(document, Document::add)
    }
}

/// SVG path data through the `pixels`, without those in the middle of a horizontal or vertical run.
fn stroke(mut pixels: Vec<PlotPoint>) -> String {
    pixels.dedup();
    let is_passed = |at: usize| match pixels.get(at.wrapping_sub(1)..at + 2) {
        Some(&[a, b, c]) => [0, 1].iter().any(|&fixed| {
            a[fixed] == b[fixed]
                && b[fixed] == c[fixed]
                && (a[1 - fixed] < b[1 - fixed]) == (b[1 - fixed] < c[1 - fixed])
        }),
        _ => false,
    };
    let kept = pixels.iter().enumerate().filter(|&(at, _)| !is_passed(at));
    kept.map(|(at, [x, y])| format!("{}{x} {y}", if at == 0 { 'M' } else { 'L' })).collect()
}

/// The crate escapes markup. XML also forbids control characters, and these two.
fn text(content: &str, [x, y]: PlotPoint, anchor: &str) -> Text {
    let content = escape_controls(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    Text::new(content).set("x", x).set("y", y).set("text-anchor", anchor)
}

/// A generous guess, as the reader's font is unknown.
fn width_of(content: &str) -> f64 {
    let ems = |character: char| match character {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 1.0,
        _ if character.is_uppercase() => 0.75,
        _ => 0.58,
    };
    (FONT_SIZE * escape_controls(content).chars().map(ems).sum::<f64>()).ceil()
}
