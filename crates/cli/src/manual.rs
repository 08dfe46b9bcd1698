//! The commands `completions` and `man`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::{Command, DiagnosticStyle};
use crate::batch::{self, Failure};
use crate::files;

pub fn completions(shell: Shell) -> bool {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "polyshade", &mut script);
    finish(files::write("-".as_ref(), &script))
}

pub fn man(folder: &Path) -> bool {
    let failure = |error| Failure::Io(format!("cannot write to `{}`: {error}", folder.display()));
    finish(
        files::create_folder(folder)
            .and_then(|()| clap_mangen::generate_to(Command::command(), folder).map_err(failure)),
    )
}

fn finish(outcome: Result<(), Failure>) -> bool {
    outcome.map_or_else(|failure| batch::fail(failure, DiagnosticStyle::Full), |()| true)
}
