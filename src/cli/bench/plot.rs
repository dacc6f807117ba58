//! Draws charts of bars and of lines in SVG. Lengths are in pixels.

use std::io;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::timing::Figure;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE_FONT: (&str, u32) = ("sans-serif", 19);
/// No font is at hand to measure a text with, so each character is given this much.
const CHARACTER_WIDTH: u32 = 7;
/// The width of a chart to the right of its labels.
const PLOT_WIDTH: u32 = 840;
/// How many characters fit across a chart.
const LINE_LEN: usize = (PLOT_WIDTH / CHARACTER_WIDTH) as usize;
/// The room for the text after the longest bar.
const VALUE_WIDTH: u32 = 112;
/// The height of a chart of lines, with its title but without its legend.
const CHART_HEIGHT: u32 = 400;
/// The room for the numbers to the left of that chart.
const NUMBERS_WIDTH: u32 = 80;
const MARGIN: u32 = 12;
/// The height of a bar's row, or of a line of the legend or the footer.
const ROW_HEIGHT: u32 = 18;
/// The room for the numbers under an axis, or for a title.
const STRIP_HEIGHT: u32 = 36;
const GRID: RGBColor = RGBColor(225, 225, 225);
/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
];
/// The length of a line's dashes, for each pass through [`COLOURS`]. The first is longer than any
/// line, which is therefore solid.
const DASHES: [u32; 4] = [100_000, 14, 7, 2];

/// Writes a number with its unit.
pub type Unit = fn(f64) -> String;

/// Horizontal bars under one name. Each has a label, and perhaps a length.
pub type Group = (String, Vec<(String, Option<Figure>)>);

/// One series of a [`LineChart`].
pub struct Line {
    pub label: String,
    /// The points, from left to right.
    pub points: Vec<(f64, Figure)>,
    /// The points of a dashed line in the same colour, which shows where the line would ideally be.
    pub ideal: Vec<(f64, f64)>,
}

/// A logarithmic axis. It has a number at each power of `base`, which `unit` writes.
pub struct Axis {
    pub base: f64,
    pub unit: Unit,
}

/// Lines on two logarithmic axes.
pub struct LineChart {
    pub title: String,
    pub lines: Vec<Line>,
    pub x: Axis,
    pub y: Axis,
}

/// Groups of bars, on one linear axis from zero. A bar has its label before it, a whisker for its
/// spread, and its value after it.
pub fn bars(title: &str, footer: &str, groups: &[Group], unit: Unit) -> io::Result<String> {
    let all_bars = || groups.iter().flat_map(|(_, bars)| bars);
    let rows = (groups.len() + all_bars().count()) as u32;
    let longest_label = all_bars().map(|(label, _)| shortened(label).chars().count()).max();
    let label_width = longest_label.unwrap_or(0) as u32 * CHARACTER_WIDTH + 2 * MARGIN;
    let ends = all_bars().flat_map(|(_, value)| value).map(|value| whisker(value)[2]);
    let longest = ends.filter(|&end| end > 0.0).reduce(f64::max).unwrap_or(1.0);

    svg((label_width + PLOT_WIDTH, rows * ROW_HEIGHT + 2 * STRIP_HEIGHT), footer, |canvas| {
        let mut chart = ChartBuilder::on(&canvas.titled(title, TITLE_FONT)?)
            .margin_top(MARGIN)
            .margin_left(label_width)
            .margin_right(VALUE_WIDTH)
            .x_label_area_size(STRIP_HEIGHT)
            .build_cartesian_2d(0.0..longest, f64::from(rows)..0.0)?;
        let tick = |&at: &f64| if at == 0.0 { "0".into() } else { unit(at) };
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID);
        mesh.x_labels(8).x_label_formatter(&tick).label_style(FONT).draw()?;

        let area = chart.plotting_area();
        // Text is placed in pixels, as the area would clip what lies beside it.
        let write = |text: &str, at, shift, style: TextStyle| {
            let (x, y) = area.map_coordinate(&at);
            canvas.draw_text(&shortened(text), &style, (x + shift, y))
        };
        let (gap, left) = (MARGIN.cast_signed() / 2, anchored(FONT, HPos::Left));
        let bold = anchored(FONT.into_font().style(FontStyle::Bold), HPos::Left);
        let mut y = 0.5;
        for (name, bars) in groups {
            write(name, (0.0, y), 2 * gap - label_width.cast_signed(), bold.clone())?;
            for (series, (label, value)) in bars.iter().enumerate() {
                y += 1.0;
                write(label, (0.0, y), -gap, anchored(FONT, HPos::Right))?;
                let Some(value) = value else {
                    write("no time", (0.0, y), gap, left.clone())?;
                    continue;
                };
                let [low, end, high] = whisker(value);
                let corners = [(0.0, y - 0.4), (end, y + 0.4)];
                area.draw(&Rectangle::new(corners, colour(series).filled()))?;
                area.draw(&ErrorBar::new_horizontal(y, low, end, high, BLACK.filled(), 4))?;
                write(&value.show(unit), (high, y), gap, left.clone())?;
            }
            y += 1.0;
        }
        Ok(())
    })
}

/// Charts of lines, one above the other. Each has a legend under it.
pub fn lines(footer: &str, charts: &[LineChart]) -> io::Result<String> {
    let legend_rows = charts.iter().map(|chart| chart.lines.len() as u32).max().unwrap_or(0);
    let height = charts.len() as u32 * (CHART_HEIGHT + legend_rows * ROW_HEIGHT);
    svg((NUMBERS_WIDTH + PLOT_WIDTH, height), footer, |canvas| {
        let panels = canvas.split_evenly((charts.len(), 1));
        charts.iter().zip(panels).try_for_each(|(chart, panel)| draw_lines(&panel, chart))
    })
}

fn draw_lines(canvas: &Canvas, LineChart { title, lines, x, y }: &LineChart) -> Drawn {
    let (area, legend) = canvas.split_vertically(CHART_HEIGHT);
    let measured = lines.iter().flat_map(|line| &line.points).map(|(x, y)| (*x, y.median()));
    let all_points = measured.chain(lines.iter().flat_map(|line| line.ideal.clone()));
    let x_range = powers(all_points.clone().map(|(x, _)| x), x.base).log_scale().base(x.base);
    let y_range = powers(all_points.map(|(_, y)| y), y.base).log_scale().base(y.base);
    let mut chart = ChartBuilder::on(&area)
        .caption(title, TITLE_FONT)
        .margin(MARGIN)
        .margin_right(3 * MARGIN)
        .x_label_area_size(STRIP_HEIGHT)
        .y_label_area_size(NUMBERS_WIDTH)
        .build_cartesian_2d(x_range, y_range)?;
    let mut mesh = chart.configure_mesh();
    // With room for more numbers, `plotters` would crowd nine of them into each decade.
    mesh.x_labels(8).y_labels(8).label_style(FONT);
    mesh.bold_line_style(GRID).max_light_lines(3).light_line_style(GRID.mix(0.4));
    mesh.x_label_formatter(&|&at| (x.unit)(at)).y_label_formatter(&|&at| (y.unit)(at)).draw()?;

    for (series, line) in lines.iter().enumerate() {
        let (colour, dash) = (colour(series), DASHES[series / COLOURS.len() % DASHES.len()]);
        let points = line.points.iter().map(|(x, y)| (*x, whisker(y)));
        let medians = points.clone().map(|(x, [_, median, _])| (x, median));
        chart.draw_series(DashedLineSeries::new(line.ideal.clone(), 6, 4, colour.into()))?;
        chart.draw_series(DashedLineSeries::new(medians, dash, 4, colour.stroke_width(2)))?;
        chart.draw_series(points.map(|(x, [low, median, high])| {
            ErrorBar::new_vertical(x, low, median, high, colour.filled(), 8)
        }))?;

        let (left, top) = (NUMBERS_WIDTH as i32, (2 * series as i32 + 1) * ROW_HEIGHT as i32 / 2);
        let sample = [(2 * MARGIN as i32, top), (left - MARGIN as i32, top)];
        legend.draw(&DashedPathElement::new(sample, dash, 4, colour.stroke_width(3)))?;
        legend.draw_text(&shortened(&line.label), &anchored(FONT, HPos::Left), (left, top))?;
    }
    Ok(())
}

/// The text of a white picture of this size, on which `draw` has drawn, with `footer` added under it.
fn svg(size: (u32, u32), footer: &str, draw: impl FnOnce(&Canvas) -> Drawn) -> io::Result<String> {
    let (width, height) = size;
    let footer = textwrap::wrap(footer, LINE_LEN);
    let whole = (width, height + (footer.len() as u32 + 1) * ROW_HEIGHT);
    let draw_all = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        let (picture, bottom) = canvas.split_vertically(height);
        draw(&picture)?;
        for (number, line) in (1..).zip(footer) {
            let at = (MARGIN as i32, number * ROW_HEIGHT as i32);
            bottom.draw_text(&line, &anchored(FONT, HPos::Left), at)?;
        }
        canvas.present()
    };
    let mut text = String::new();
    let drawn = draw_all(SVGBackend::with_string(&mut text, whole).into());
    drawn.map(|()| text).map_err(io::Error::other)
}

/// The colour of the series with this number. Each pass through [`COLOURS`] is darker than the last.
fn colour(series: usize) -> RGBColor {
    let RGBColor(red, green, blue) = COLOURS[series % COLOURS.len()];
    let darken = |part| (f64::from(part) * 0.7_f64.powi((series / COLOURS.len()) as i32)) as u8;
    RGBColor(darken(red), darken(green), darken(blue))
}

/// As much of `text` as fits across a chart.
fn shortened(text: &str) -> String {
    let end = text.char_indices().nth(LINE_LEN);
    end.map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// A style that puts the middle of this side of a text at the text's position.
fn anchored<'a>(font: impl Into<TextStyle<'a>>, side: HPos) -> TextStyle<'a> {
    font.into().pos(Pos::new(side, VPos::Center))
}

/// The median less its spread, the median, and the median plus its spread.
fn whisker(figure: &Figure) -> [f64; 3] {
    let spread = figure.spread().unwrap_or(0.0);
    [1.0 - spread, 1.0, 1.0 + spread].map(|share| share * figure.median())
}

/// A range for a log axis that holds `values`, and at least two powers of `base` to label it with.
fn powers(values: impl Iterator<Item = f64> + Clone, base: f64) -> Range<f64> {
    /// The share of the way between two powers that is left free at each end.
    const PADDING: f64 = 0.1;
    let exponents = values.map(|value| value.max(1e-9).log(base));
    // A value just under a power must not add a whole power to the axis.
    let first =
        exponents.clone().reduce(f64::min).map_or(0.0, |lowest| (lowest + PADDING / 2.0).floor());
    let last = exponents.fold(first + 1.0, f64::max);
    base.powf(first - PADDING)..base.powf(last + PADDING)
}
