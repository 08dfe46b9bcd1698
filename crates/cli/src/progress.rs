//! The progress bar of a long batch.
//!
//! `indicatif` would draw it, but needs the system's `libm`, and loading that adds a tenth to a small file's time.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::batch::print;

const WIDTH: usize = 30;
const INTERVAL: Duration = Duration::from_millis(100);

/// Draws on standard error if that is a terminal, and leaves the line empty when it is dropped.
pub struct Progress {
    total: usize,
    is_shown: bool,
    /// How many items are done, and when the bar was last drawn.
    state: Mutex<(usize, Instant)>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, is_shown: std::io::stderr().is_terminal(), state: Mutex::new((0, Instant::now())) }
    }

    /// Counts one more item as done.
    pub fn advance(&self) {
        let Ok(mut state) = self.state.lock() else { return };
        let (done, drawn) = &mut *state;
        *done += 1;
        if self.is_shown && drawn.elapsed() >= INTERVAL {
            *drawn = Instant::now();
            print(&format!("\r{}", bar(*done, self.total)));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown {
            print(&format!("\r{}\r", " ".repeat(bar(self.total, self.total).len())));
        }
    }
}

fn bar(done: usize, total: usize) -> String {
    format!("[{:WIDTH$}] {done}/{total}", "=".repeat(done * WIDTH / total.max(1)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bar_fills_in_proportion() {
        assert_eq!(super::bar(100, 300), "[==========                    ] 100/300");
        assert_eq!(super::bar(7, 7), "[==============================] 7/7");
    }
}
