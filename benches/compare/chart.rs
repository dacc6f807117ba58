//! Draws speeds as a bar chart in SVG.

/// The name and colour of each bar in a group.
const SERIES: [(&str, &str); 3] =
    [("cat", "#9aa3ad"), ("tristream", "#1f6feb"), ("line-by-line Rust", "#d9822b")];

const WIDTH: usize = 720;
const LEFT: usize = 120;
const TOP: usize = 64;
const BAR: usize = 14;
const GROUP: usize = 4 * BAR;
const LONGEST_BAR: f64 = 540.0;

/// `rows` has each workload's name, and its speed in GB/s for each of the series.
pub fn draw(rows: &[(&str, [f64; 3])]) -> String {
    let fastest = rows.iter().flat_map(|row| row.1).fold(0.0, f64::max);
    let height = TOP + rows.len() * GROUP;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        bar(0, 0, WIDTH as f64, height, "white"),
        label(LEFT, 8, "Input speed in GB/s, from the page cache to /dev/null (longer is faster)"),
    ];
    for (index, (name, colour)) in SERIES.into_iter().enumerate() {
        let x = LEFT + 100 * index;
        parts.extend([bar(x, 34, 12.0, 12, colour), label(x + 18, 34, name)]);
    }
    for (row, (workload, speeds)) in rows.iter().enumerate() {
        let top = TOP + row * GROUP;
        parts.push(label(16, top + BAR, workload));
        for (index, (speed, (_, colour))) in speeds.iter().zip(SERIES).enumerate() {
            let (y, len) = (top + index * BAR, speed / fastest * LONGEST_BAR);
            parts.push(bar(LEFT, y, len, BAR - 2, colour));
            parts.push(label(LEFT + len as usize + 6, y, &format!("{speed:.2}")));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

fn bar(x: usize, y: usize, width: f64, height: usize, colour: &str) -> String {
    format!(r#"<rect x="{x}" y="{y}" width="{width:.1}" height="{height}" fill="{colour}"/>"#)
}

fn label(x: usize, top: usize, text: &str) -> String {
    format!(r#"<text x="{x}" y="{}">{text}</text>"#, top + 10)
}
