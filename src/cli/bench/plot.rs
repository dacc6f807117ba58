//! Charts in SVG, for `tristream bench` and `benches/compare`. Lengths are in pixels.

use std::io;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::timing::Figure;
use super::units;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE_FONT: (&str, u32) = ("sans-serif", 19);
/// No font is at hand to measure a text with, so each character is given this much.
const CHARACTER_WIDTH: u32 = 7;
/// The width between the ends of the axis.
const PLOT_WIDTH: u32 = 620;
/// The height of a chart of lines, without its legend.
const CHART_HEIGHT: u32 = 400;
/// The room for the times to the left of that chart.
const TIMES_WIDTH: u32 = 80;
const MARGIN: u32 = 12;
/// The height of a bar's row, or of a line of the legend.
const ROW_HEIGHT: u32 = 20;
/// The room for the numbers under an axis, or for a title.
const STRIP_HEIGHT: u32 = 36;
const GRID: RGBColor = RGBColor(225, 225, 225);
const FAILURE: RGBColor = RGBColor(170, 0, 0);
/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
];

/// One row of a bar chart.
pub struct Bar {
    pub label: String,
    /// The length of the bar, or why there is none.
    pub value: Result<Figure, String>,
}

/// One line of a chart of time against size.
#[derive(Default)]
pub struct Line {
    pub label: String,
    /// Bytes and seconds, from the smallest size up.
    pub points: Vec<(u64, Figure)>,
    /// A sentence for each size at which it has no point.
    pub failures: Vec<String>,
}

/// Named groups of horizontal bars on one axis. Each bar has a whisker for its spread.
pub fn bars(
    title: &str,
    groups: &[(String, Vec<Bar>)],
    unit: fn(f64) -> String,
) -> io::Result<String> {
    let all_bars = || groups.iter().flat_map(|(_, bars)| bars);
    let rows = (groups.len() + all_bars().count()) as u32;
    let label_width = widest(all_bars().map(|bar| &bar.label)) + MARGIN;
    let ends = all_bars().flat_map(|bar| &bar.value).map(|value| whisker(value)[2]);
    // The last fifth is for the text after the longest bar.
    let axis_end = ends.reduce(f64::max).unwrap_or(1.0) * 1.25;
    let size = (label_width + PLOT_WIDTH + 4 * MARGIN, rows * ROW_HEIGHT + 3 * STRIP_HEIGHT);

    svg(size, |canvas| {
        let mut chart = framed(canvas, title, label_width)
            .build_cartesian_2d(0.0..axis_end, f64::from(rows)..0.0)?;
        let tick = |&value: &f64| if value == 0.0 { "0".into() } else { unit(value) };
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().disable_y_axis().max_light_lines(0).bold_line_style(GRID);
        mesh.x_labels(8).x_label_formatter(&tick).label_style(FONT).draw()?;

        let area = chart.plotting_area();
        // Text is placed in pixels, as the area would clip the labels to its left.
        let write = |text: &str, at, shift, style: TextStyle| {
            let (x, y) = area.map_coordinate(&at);
            canvas.draw_text(text, &style, (x + shift, y))
        };
        let gap = MARGIN.cast_signed() / 2;
        let mut y = 0.5;
        for (name, bars) in groups {
            let bold = anchored(FONT.into_font().style(FontStyle::Bold), HPos::Left);
            write(name, (0.0, y), gap, bold)?;
            for (bar, colour) in bars.iter().zip(COLOURS.iter().cycle()) {
                y += 1.0;
                write(&bar.label, (0.0, y), -gap, anchored(FONT, HPos::Right))?;
                let value = match &bar.value {
                    Ok(value) => value,
                    Err(reason) => {
                        let text = shortened(&format!("no time: {reason}"));
                        write(&text, (0.0, y), gap, anchored(FONT, HPos::Left).color(&FAILURE))?;
                        continue;
                    }
                };
                let [low, median, high] = whisker(value);
                area.draw(&Rectangle::new([(0.0, y - 0.4), (median, y + 0.4)], colour.filled()))?;
                area.draw(&ErrorBar::new_horizontal(y, low, median, high, BLACK.filled(), 6))?;
                write(&value.show(unit), (high, y), gap, anchored(FONT, HPos::Left))?;
            }
            y += 1.0;
        }
        Ok(())
    })
}

/// A chart of time against size, on log axes, for each named set of lines. The legend has a row
/// for each line, with the line's failures under it.
pub fn lines(title: &str, panels: &[(&str, Vec<Line>)]) -> io::Result<String> {
    let labels = panels.iter().flat_map(|(_, lines)| lines).map(|line| &line.label);
    let width = MARGIN + TIMES_WIDTH + PLOT_WIDTH.max(widest(labels)) + 3 * MARGIN;
    let rows_for = |lines: &[Line]| lines.iter().map(|line| 1 + line.failures.len() as u32).sum();
    let legend_rows: u32 = panels.iter().map(|(_, lines)| rows_for(lines)).max().unwrap_or(0);
    let panel_height = CHART_HEIGHT + (legend_rows + 1) * ROW_HEIGHT;

    svg((width, panels.len() as u32 * panel_height), |canvas| {
        for ((name, lines), panel) in panels.iter().zip(canvas.split_evenly((panels.len(), 1))) {
            let (chart, legend) = panel.split_vertically(CHART_HEIGHT);
            draw_lines(&chart, &format!("{title}: {name}"), lines)?;
            draw_legend(&legend, lines)?;
        }
        Ok(())
    })
}

fn draw_lines(canvas: &Canvas, title: &str, lines: &[Line]) -> Drawn {
    let points = || lines.iter().flat_map(|line| &line.points);
    let sizes = decades(points().map(|&(bytes, _)| bytes as f64)).log_scale();
    let times = decades(points().map(|(_, time)| time.median())).log_scale();
    let mut chart = framed(canvas, title, TIMES_WIDTH).build_cartesian_2d(sizes, times)?;
    chart
        .configure_mesh()
        .bold_line_style(GRID)
        .max_light_lines(3)
        .light_line_style(GRID.mix(0.4))
        .x_label_formatter(&|&bytes| units::size(bytes))
        .y_label_formatter(&|&seconds| units::time(seconds))
        .label_style(FONT)
        .draw()?;

    for (line, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        let points = line.points.iter().map(|(bytes, time)| (*bytes as f64, whisker(time)));
        let medians = points.clone().map(|(bytes, [_, median, _])| (bytes, median));
        chart.draw_series(LineSeries::new(medians, colour.stroke_width(2)))?;
        chart.draw_series(points.map(|(bytes, [low, median, high])| {
            ErrorBar::new_vertical(bytes, low, median, high, colour.filled(), 8)
        }))?;
    }
    Ok(())
}

fn draw_legend(canvas: &Canvas, lines: &[Line]) -> Drawn {
    let (indent, font) = (MARGIN as i32, anchored(FONT, HPos::Left));
    let (x, mut y) = (indent + TIMES_WIDTH as i32, ROW_HEIGHT as i32 / 2);
    for (line, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        canvas.draw(&Circle::new((x, y), 5, colour.filled()))?;
        canvas.draw_text(&line.label, &font, (x + indent, y))?;
        y += ROW_HEIGHT as i32;
        for failure in &line.failures {
            canvas.draw_text(&shortened(failure), &font.color(&FAILURE), (x + 2 * indent, y))?;
            y += ROW_HEIGHT as i32;
        }
    }
    Ok(())
}

/// Starts a chart that has a title, margins, and `label_width` of room to the left of it.
fn framed<'a, 'b>(
    canvas: &'a Canvas<'b>,
    title: &str,
    label_width: u32,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder.caption(title, TITLE_FONT).margin(MARGIN).margin_right(3 * MARGIN);
    builder.x_label_area_size(STRIP_HEIGHT).y_label_area_size(label_width);
    builder
}

/// The text of a white picture of this size, on which `draw` has drawn.
fn svg(size: (u32, u32), draw: impl FnOnce(&Canvas) -> Drawn) -> io::Result<String> {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, size).into_drawing_area();
    let drawn = canvas.fill(&WHITE).and_then(|()| draw(&canvas)).and_then(|()| canvas.present());
    drop(canvas);
    drawn.map(|()| text).map_err(io::Error::other)
}

/// As much of `text` as fits across a chart.
fn shortened(text: &str) -> String {
    let end = text.char_indices().nth((PLOT_WIDTH / CHARACTER_WIDTH) as usize);
    end.map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// A style that puts the middle of this side of a text at the text's position.
fn anchored<'a>(font: impl Into<TextStyle<'a>>, side: HPos) -> TextStyle<'a> {
    font.into().pos(Pos::new(side, VPos::Center))
}

/// The room that the longest of `labels` needs.
fn widest<'a>(labels: impl Iterator<Item = &'a String>) -> u32 {
    labels.map(|label| label.chars().count() as u32 * CHARACTER_WIDTH).max().unwrap_or(0)
}

/// The median less its spread, the median, and the median plus its spread.
fn whisker(figure: &Figure) -> [f64; 3] {
    [1.0 - figure.spread(), 1.0, 1.0 + figure.spread()].map(|share| share * figure.median())
}

/// A range for a log axis that holds `values`, and at least two powers of ten to label it with.
fn decades(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    /// The share of a decade that is left free at each end.
    const PADDING: f64 = 0.1;
    let exponents = values.map(|value| value.max(1e-9).log10());
    let lowest = exponents.clone().reduce(f64::min).unwrap_or(0.0);
    let highest = exponents.reduce(f64::max).unwrap_or(0.0);
    // An input of "1M" ends a few bytes past that size, which must not add a decade to the axis.
    let first = lowest.floor();
    let last = (highest - PADDING / 2.0).ceil().max(first + 1.0);
    10_f64.powf(first - PADDING)..10_f64.powf(last + PADDING)
}
