//! Numbers with about three digits, in the unit that fits them.

/// `0.0425`, `8.08`, `150`.
pub fn number(value: f64) -> String {
    let magnitude = if value > 0.0 { value.log10().floor() } else { 0.0 };
    let decimals = (2.0 - magnitude).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

/// `808 µs`, `8.08 ms`, `80.8 s`.
pub fn time(seconds: f64) -> String {
    scaled(seconds * 1e6, 1000.0, &[" µs", " ms", " s"])
}

/// `250 MB`.
pub fn size(bytes: f64) -> String {
    scaled(bytes, 1000.0, &[" B", " kB", " MB", " GB", " TB"])
}

/// `12.1 GB/s`.
pub fn speed(bytes_per_second: f64) -> String {
    size(bytes_per_second) + "/s"
}

/// `8.25 MiB`.
pub fn memory(bytes: f64) -> String {
    scaled(bytes, 1024.0, &[" B", " KiB", " MiB", " GiB"])
}

/// `13.2 M`.
pub fn quantity(count: f64) -> String {
    scaled(count, 1000.0, &["", " k", " M", " G"])
}

/// `value` is in the first of `units`, and each of the others is `step` times the one before.
fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.round() >= step && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    // A few bytes or cases are whole.
    let digits = if unit == 0 && value.fract() == 0.0 { value.to_string() } else { number(value) };
    digits + units[unit]
}
