//! Takes the median of samples, and prints figures as the rows of a Markdown table.

use std::time::Instant;

/// A bound on the figure divided by its baseline, or on the figure itself.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    /// The baseline is at least this many times the figure.
    TimesLess(f64),
    FigureAtMost(f64),
    FigureAtLeast(f64),
    Unbounded,
}

pub fn heading(section: &str) {
    println!("\n### {section}\n\n| What | Figure | Baseline | Ratio | Target |\n|---|---|---|---|---|");
}

fn rounded(number: f64) -> String {
    format!("{number:.*}", if number < 10.0 { 2 } else { usize::from(number < 100.0) })
}

pub fn row(what: &str, figure: f64, unit: &str, (baseline_name, baseline): (&str, f64), target: Target) {
    let verdict = |met| if met { "met" } else { "MISSED" };
    let ratio = figure / baseline;
    let (ratio, target) = match target {
        Target::AtMost(bound) => {
            (format!("{ratio:.2}x"), format!("at most {bound}x: {}", verdict(ratio <= bound)))
        }
        Target::TimesLess(bound) => (
            format!("{}x less", rounded(1.0 / ratio)),
            format!("{bound}x less: {}", verdict(1.0 / ratio >= bound)),
        ),
        Target::FigureAtMost(bound) => {
            (format!("{ratio:.2}x"), format!("at most {bound} {unit}: {}", verdict(figure <= bound)))
        }
        Target::FigureAtLeast(bound) => {
            (format!("{ratio:.2}x"), format!("at least {bound} {unit}: {}", verdict(figure >= bound)))
        }
        Target::Unbounded => (format!("{ratio:.2}x"), String::new()),
    };
    println!(
        "| {what} | {} {unit} | {baseline_name} {} {unit} | {ratio} | {target} |",
        rounded(figure),
        rounded(baseline)
    );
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

/// The median of what each of two measurements gives. They take turns, so that the machine's moods hit both alike.
pub fn paired(figure: impl FnMut() -> f64, baseline: impl FnMut() -> f64) -> (f64, f64) {
    in_turns(21, figure, baseline)
}

/// The same with fewer `turns`, for measurements that take seconds.
pub fn in_turns(
    turns: usize,
    mut figure: impl FnMut() -> f64,
    mut baseline: impl FnMut() -> f64,
) -> (f64, f64) {
    let (figures, baselines) = (0..turns).map(|_| (figure(), baseline())).unzip();
    (median(figures), median(baselines))
}
