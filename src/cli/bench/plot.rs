//! Draws charts of bars and of lines in SVG. Lengths are in pixels.

use std::io;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::timing::Figure;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE_FONT: (&str, u32) = ("sans-serif", 19);
/// No font is at hand to measure a text with, so each character is given this much.
const CHARACTER_WIDTH: u32 = 7;
/// The width of a chart to the right of its labels. Several panels of bars share it.
const PLOT_WIDTH: u32 = 840;
/// The room for the text after the longest bar.
const VALUE_WIDTH: u32 = 112;
/// The least room for each number under an axis.
const TICK_WIDTH: u32 = 80;
/// If the longest bar is more times the shortest than this, a linear axis would hide the shortest.
const MOST_LINEAR_RATIO: f64 = 10.0;
/// The height of a chart of lines, with its title but without its legend.
const CHART_HEIGHT: u32 = 400;
/// The room for the numbers to the left of that chart.
const NUMBERS_WIDTH: u32 = 80;
const MARGIN: u32 = 12;
/// The height of a bar's row, or of a line of the legend.
const ROW_HEIGHT: u32 = 18;
/// The room for the numbers under an axis, for a title, or for the footer.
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

/// Horizontal bars under one name. Each has a label, and a length or the reason why it has none.
pub type Group = (String, Vec<(String, Result<Figure, String>)>);

#[derive(Default)]
pub struct Line {
    pub label: String,
    /// The points, from left to right.
    pub points: Vec<(f64, Figure)>,
    /// The points of a dashed line in the same colour, which shows where the line would ideally be.
    pub ideal: Vec<(f64, f64)>,
    /// A sentence for each place at which the line has no point.
    pub failures: Vec<String>,
}

/// A logarithmic axis. It has a number at each power of `base`, which `unit` writes.
pub struct Axis {
    pub base: f64,
    pub unit: fn(f64) -> String,
}

pub struct LineChart {
    pub title: String,
    pub lines: Vec<Line>,
    pub x: Axis,
    pub y: Axis,
}

/// Panels of bars, side by side and on the same scale. Each panel has a heading. All have the same
/// labels, which are drawn once. A bar has a whisker for its spread, and its value after it.
pub fn bars(
    title: &str,
    footer: &str,
    panels: &[(String, Vec<Group>)],
    unit: fn(f64) -> String,
) -> io::Result<String> {
    let all_bars = || panels.iter().flat_map(|(_, groups)| groups).flat_map(|(_, bars)| bars);
    let rows: usize = panels[0].1.iter().map(|(_, bars)| 1 + bars.len()).sum();
    let longest_label = all_bars().map(|(label, _)| shortened(label).chars().count()).max();
    let label_width = longest_label.unwrap_or(0) as u32 * CHARACTER_WIDTH + 2 * MARGIN;
    let size = (label_width + PLOT_WIDTH, (rows as u32 + 1) * ROW_HEIGHT + 2 * STRIP_HEIGHT);

    // `plotters` has a type for each scale. To choose one at run time, the axis is always linear,
    // and a logarithmic one is given the logarithms.
    let ends = all_bars().flat_map(|(_, value)| value).map(|value| whisker(value)[2]);
    let ends = ends.filter(|&end| end > 0.0);
    let longest = ends.clone().reduce(f64::max).unwrap_or(1.0);
    let shortest = ends.fold(longest, f64::min);
    let is_log = longest > shortest * MOST_LINEAR_RATIO;
    // A log axis starts at a power of ten that leaves the shortest bar some length.
    let start = if is_log { (shortest / 1.5).log10().floor() } else { 0.0 };
    let place = |value: f64| if is_log { value.log10().max(start) } else { value };
    let tick = |&at: &f64| unit(if is_log { 10_f64.powf(at) } else { at });
    let most_ticks = if is_log { (place(longest) - start) as u32 + 1 } else { 8 };
    let ticks = most_ticks.min((PLOT_WIDTH / panels.len() as u32 - VALUE_WIDTH) / TICK_WIDTH + 1);

    svg(size, footer, |canvas| {
        let title = format!("{title}{}", if is_log { ", on a log scale" } else { "" });
        let areas = canvas.titled(&title, TITLE_FONT)?.margin(MARGIN, 0, label_width, 0);
        let areas = areas.split_evenly((1, panels.len()));
        for (index, ((heading, groups), panel)) in panels.iter().zip(areas).enumerate() {
            let mut chart = ChartBuilder::on(&panel)
                .caption(heading, bold())
                .margin_right(VALUE_WIDTH)
                .x_label_area_size(STRIP_HEIGHT)
                .build_cartesian_2d(start..place(longest), rows as f64..0.0)?;
            let mut mesh = chart.configure_mesh();
            mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID);
            mesh.x_labels(ticks as usize).x_label_formatter(&tick).label_style(FONT).draw()?;

            let area = chart.plotting_area();
            // Text is placed in pixels, as the area would clip what lies beside it.
            let write = |text: &str, at, shift, style: TextStyle| {
                let (x, y) = area.map_coordinate(&at);
                canvas.draw_text(&shortened(text), &style, (x + shift, y))
            };
            let (gap, left) = (MARGIN.cast_signed() / 2, anchored(FONT, HPos::Left));
            let mut y = 0.5;
            for (name, bars) in groups {
                if index == 0 {
                    let shift = 2 * gap - label_width.cast_signed();
                    write(name, (start, y), shift, anchored(bold(), HPos::Left))?;
                }
                for ((label, value), colour) in bars.iter().zip(COLOURS.iter().cycle()) {
                    y += 1.0;
                    if index == 0 {
                        write(label, (start, y), -gap, anchored(FONT, HPos::Right))?;
                    }
                    let value = match value {
                        Ok(value) => value,
                        Err(reason) => {
                            let text = format!("no time: {reason}");
                            write(&text, (start, y), gap, left.color(&FAILURE))?;
                            continue;
                        }
                    };
                    let [low, end, high] = whisker(value).map(place);
                    let corners = [(start, y - 0.4), (end, y + 0.4)];
                    area.draw(&Rectangle::new(corners, colour.filled()))?;
                    area.draw(&ErrorBar::new_horizontal(y, low, end, high, BLACK.filled(), 4))?;
                    write(&value.show(unit), (high, y), gap, left.clone())?;
                }
                y += 1.0;
            }
        }
        Ok(())
    })
}

/// Charts of lines, one above the other. The legend of each has a row for each line, with the
/// line's failures under it.
pub fn lines(footer: &str, charts: &[LineChart]) -> io::Result<String> {
    let rows_for = |lines: &[Line]| lines.iter().map(|line| 1 + line.failures.len() as u32).sum();
    let legend_rows: u32 = charts.iter().map(|chart| rows_for(&chart.lines)).max().unwrap_or(0);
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

    let (indent, font) = (MARGIN as i32, anchored(FONT, HPos::Left));
    let (left, mut top) = (indent + NUMBERS_WIDTH as i32, ROW_HEIGHT as i32 / 2);
    for (line, colour) in lines.iter().zip(COLOURS.iter().cycle()) {
        let points = line.points.iter().map(|(x, y)| (*x, whisker(y)));
        let medians = points.clone().map(|(x, [_, median, _])| (x, median));
        chart.draw_series(DashedLineSeries::new(line.ideal.clone(), 6, 4, colour.into()))?;
        chart.draw_series(LineSeries::new(medians, colour.stroke_width(2)))?;
        chart.draw_series(points.map(|(x, [low, median, high])| {
            ErrorBar::new_vertical(x, low, median, high, colour.filled(), 8)
        }))?;

        legend.draw(&Circle::new((left, top), 5, colour.filled()))?;
        legend.draw_text(&shortened(&line.label), &font, (left + indent, top))?;
        top += ROW_HEIGHT as i32;
        for failure in line.failures.iter().map(|failure| shortened(failure)) {
            legend.draw_text(&failure, &font.color(&FAILURE), (left + 2 * indent, top))?;
            top += ROW_HEIGHT as i32;
        }
    }
    Ok(())
}

/// The text of a white picture of this size, on which `draw` has drawn, with `footer` added under it.
fn svg(size: (u32, u32), footer: &str, draw: impl FnOnce(&Canvas) -> Drawn) -> io::Result<String> {
    let mut text = String::new();
    let (width, height) = size;
    let draw_all = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        draw(&canvas.margin(0, STRIP_HEIGHT, 0, 0))?;
        let middle = (width as i32 / 2, (height + STRIP_HEIGHT / 2) as i32);
        canvas.draw_text(footer, &anchored(FONT, HPos::Center), middle)?;
        canvas.present()
    };
    let drawn = draw_all(SVGBackend::with_string(&mut text, (width, height + STRIP_HEIGHT)).into());
    drawn.map(|()| text).map_err(io::Error::other)
}

fn bold() -> FontDesc<'static> {
    FONT.into_font().style(FontStyle::Bold)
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

/// The median less its spread, the median, and the median plus its spread.
fn whisker(figure: &Figure) -> [f64; 3] {
    [1.0 - figure.spread(), 1.0, 1.0 + figure.spread()].map(|share| share * figure.median())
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
