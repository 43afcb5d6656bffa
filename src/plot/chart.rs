//! Square panels side by side, with a legend to their right, where it covers nothing.

use indexmap::IndexSet;
use svg::node::element::{ClipPath, Group, Rectangle, Text};
use svg::{Document, Node};

use super::axis::Axis;
use super::style::{INK, Style};
use crate::base::wording::{inert, shortened};

/// Lengths are in pixels.
const SIDE: f64 = 400.0;
const ABOVE: f64 = 34.0;
const BELOW: f64 = 52.0;
const GAP: f64 = 20.0;
const FONT: f64 = 13.0;
const LEADING: f64 = 21.0;

/// The number of characters that fit along a panel's side.
pub const LONGEST_TITLE: usize = 56;

pub type Spot = [f64; 2];

pub struct Chart {
    pub panels: Vec<Panel>,
    /// Each entry's styles are drawn one over another.
    pub legend: Vec<(Vec<Style>, String)>,
}

pub struct Panel {
    title: String,
    axes: [Axis; 2],
    layers: Group,
}

impl Panel {
    pub fn new(title: String, axes: [Axis; 2]) -> Self {
        Self {
            title,
            axes,
            layers: Group::new().set("clip-path", "url(#limen-panel)").set("stroke-linejoin", "round"),
        }
    }

    /// Converts data coordinates to pixels, rounded to a tenth.
    fn place(&self, [x, y]: Spot) -> Spot {
        [self.axes[0].share(x), 1.0 - self.axes[1].share(y)]
            .map(|share| (share * SIDE * 10.0).round() / 10.0 + 0.0)
    }

    /// One path through each of the `strokes`.
    pub fn lines(&mut self, strokes: impl IntoIterator<Item = Vec<Spot>>, style: Style) {
        let data =
            strokes.into_iter().map(|spots| stroke(spots.into_iter().map(|spot| self.place(spot)).collect()));
        self.layers.append(style.path(data.collect()));
    }

    /// A line whose x is non-decreasing. In each half pixel it keeps the first, highest, lowest and last point, which
    /// looks the same however many there are (Jugel and others, 2014).
    pub fn curve(&mut self, spots: impl Iterator<Item = Spot>, style: Style) {
        let mut columns: Vec<[Spot; 4]> = Vec::new();
        for spot in spots.map(|spot| self.place(spot)) {
            match columns.last_mut() {
                Some([first, top, bottom, last]) if spot[0] - first[0] < 0.5 => {
                    *top = if spot[1] < top[1] { spot } else { *top };
                    *bottom = if spot[1] > bottom[1] { spot } else { *bottom };
                    *last = spot;
                }
                _ => columns.push([spot; 4]),
            }
        }
        let in_order = |[first, top, bottom, last]: [Spot; 4]| {
            if last[1] < first[1] { [first, bottom, top, last] } else { [first, top, bottom, last] }
        };
        self.layers.append(style.path(stroke(columns.into_iter().flat_map(in_order).collect())));
    }

    /// If there are very many markers, overlapping ones are drawn as one. An isolated point is always shown.
    pub fn marks(&mut self, spots: impl IntoIterator<Item = Spot>, style: Style) {
        const MOST_MARKS: usize = 5000;
        let Style::Mark { shape, .. } = style else { return };
        let mut places: Vec<Spot> = spots.into_iter().map(|spot| self.place(spot)).collect();
        for cell in [0.5, 1.0, 2.0, 3.0, 4.0, 6.0] {
            let mut taken = IndexSet::<_, foldhash::fast::RandomState>::default();
            places.retain(|place| taken.insert(place.map(|along| (along / cell) as i32)));
            if places.len() <= MOST_MARKS {
                break;
            }
        }
        self.layers.append(style.path(places.iter().map(|[x, y]| format!("M{x} {y}{shape}")).collect()));
    }

    /// The width of the y axis's labels and title.
    fn left_margin(&self) -> f64 {
        36.0 + self.axes[1].ticks().iter().map(|(_, label)| width_of(label)).fold(0.0, f64::max)
    }

    fn framed(self) -> Group {
        let (mut group, mut ticks) = (Group::new(), String::new());
        for (value, label) in self.axes[0].ticks() {
            let x = self.place([value, 0.0])[0];
            ticks += &format!("M{x} {SIDE}v5");
            group.append(text(&label, [x, SIDE + 19.0], "middle"));
        }
        for (value, label) in self.axes[1].ticks() {
            let y = self.place([0.0, value])[1];
            ticks += &format!("M0 {y}h-5");
            group.append(text(&label, [-8.0, (y + 4.5).round()], "end"));
        }
        let title = |title: &str, at| text(&shortened(title, LONGEST_TITLE), at, "middle");
        let frame = Style::Line { colour: INK, width: 1.0, dashes: "none" };
        group
            .add(title(&self.title, [SIDE / 2.0, -12.0]))
            .add(title(&self.axes[0].title, [SIDE / 2.0, SIDE + 40.0]))
            .add(
                title(&self.axes[1].title, [-SIDE / 2.0, 18.0 - self.left_margin()])
                    .set("transform", "rotate(-90)"),
            )
            .add(self.layers)
            .add(frame.path(format!("M0 0H{SIDE}V{SIDE}H0z{ticks}")))
    }
}

impl Chart {
    pub fn into_document(self) -> Document {
        let moved = |group: Group, [x, y]: Spot| group.set("transform", format!("translate({x} {y})"));
        let (mut parts, mut left) = (Vec::new(), 0.0);
        for panel in self.panels {
            let margin = panel.left_margin();
            parts.push(moved(panel.framed(), [left + margin, ABOVE]));
            left += margin + SIDE + GAP;
        }
        let (mut width, mut top) = (left, ABOVE + 8.0);
        for (styles, label) in &self.legend {
            let keys = styles.iter().fold(Group::new(), |group, style| group.add(style.key()));
            parts.push(moved(keys.add(text(label, [21.0, 4.5], "start")), [left + 13.0, top]));
            width = width.max(left + 44.0 + width_of(label));
            top += LEADING;
        }
        let height = top.max(ABOVE + SIDE + BELOW);
        let document = Document::new()
            .set("viewBox", (0, 0, width, height))
            .set("width", width)
            .set("height", height)
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", FONT)
            .set("fill", INK)
            .add(
                ClipPath::new()
                    .set("id", "limen-panel")
                    .add(Rectangle::new().set("width", SIDE).set("height", SIDE)),
            )
            .add(Rectangle::new().set("width", width).set("height", height).set("fill", "#ffffff"));
        parts.into_iter().fold(document, Document::add)
    }
}

/// SVG path data through the `pixels`, without those in the middle of a horizontal or vertical run.
fn stroke(mut places: Vec<Spot>) -> String {
    places.dedup();
    let is_passed = |at: usize| match places.get(at.wrapping_sub(1)..at + 2) {
        Some(&[a, b, c]) => [0, 1].iter().any(|&fixed| {
            a[fixed] == b[fixed]
                && b[fixed] == c[fixed]
                && (a[1 - fixed] < b[1 - fixed]) == (b[1 - fixed] < c[1 - fixed])
        }),
        _ => false,
    };
    let kept = places.iter().enumerate().filter(|&(at, _)| !is_passed(at));
    kept.map(|(at, [x, y])| format!("{}{x} {y}", if at == 0 { 'M' } else { 'L' })).collect()
}

/// The crate escapes markup. XML also forbids control characters, and these two.
fn text(content: &str, [x, y]: Spot, anchor: &str) -> Text {
    let content = inert(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    Text::new(content).set("x", x).set("y", y).set("text-anchor", anchor)
}

/// A generous guess, as the reader's font is unknown.
fn width_of(content: &str) -> f64 {
    let ems = |character: char| match character {
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 1.0,
        _ if character.is_uppercase() => 0.75,
        _ => 0.58,
    };
    (FONT * inert(content).chars().map(ems).sum::<f64>()).ceil()
}
