//! Takes the median of samples, and prints figures as the rows of a Markdown table.

use std::time::Instant;

pub fn heading(section: &str) {
    println!("\n### {section}\n\n| What | Figure | Baseline | Ratio |\n|---|---|---|---|");
}

fn rounded(number: f64) -> String {
    format!("{number:.*}", if number < 10.0 { 2 } else { usize::from(number < 100.0) })
}

/// Prints a figure, its baseline in the same unit, and the figure divided by the baseline.
pub fn row(what: &str, figure: f64, unit: &str, (baseline_name, baseline): (&str, f64)) {
    let ratio = figure / baseline;
    let ratio = if ratio < 0.1 { format!("{ratio:.3}") } else { rounded(ratio) };
    let (figure, baseline) = (rounded(figure), rounded(baseline));
    println!("| {what} | {figure} {unit} | {baseline_name} {baseline} {unit} | {ratio}x |");
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median time of `work`.
pub fn milliseconds(runs: usize, mut work: impl FnMut()) -> f64 {
    let mut time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    median((0..runs).map(&mut time).collect())
}

/// The medians of two measurements. They take turns 21 times, so that changes in the machine's speed affect both alike.
pub fn paired(figure: impl FnMut() -> f64, baseline: impl FnMut() -> f64) -> (f64, f64) {
    in_turns(21, figure, baseline)
}

/// The medians of two measurements that take `turns` turns. Use it in place of [`paired`] if each takes seconds.
pub fn in_turns(
    turns: usize,
    mut figure: impl FnMut() -> f64,
    mut baseline: impl FnMut() -> f64,
) -> (f64, f64) {
    let (figures, baselines) = (0..turns).map(|_| (figure(), baseline())).unzip();
    (median(figures), median(baselines))
}
