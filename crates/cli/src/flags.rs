//! The flags that every command takes: the library's settings, and those that name files.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Parser};
use polyshade::{BindingPlan, Folders, Options, Setting};

thread_local! {
    /// While it is set, clap is told of only the settings that this command line may name.
    static ARGUMENTS: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Parses the process's arguments, or exits as clap does.
///
/// Describing every setting to clap takes longer than compiling a small shader, so only help and errors get them all.
pub fn parse<T: Parser>() -> T {
    ARGUMENTS.set(Some(std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect()));
    let quick = T::try_parse();
    ARGUMENTS.set(None);
    quick.unwrap_or_else(|_| T::parse())
}

fn may_be_named(setting: &Setting) -> bool {
    let names = |flag: &str| match flag.strip_prefix('-') {
        Some(long) => long.starts_with(setting.name),
        None => setting.short.is_some_and(|short| flag.contains(short)),
    };
    ARGUMENTS
        .with_borrow(|all| all.as_ref().is_none_or(|all| all.iter().filter_map(|it| it.strip_prefix('-')).any(names)))
}

pub struct Flags {
    options: Options,
    pub include_folders: Vec<PathBuf>,
}

impl Flags {
    /// The options, with a new search for included files.
    pub fn to_options(&self) -> Options {
        let mut options = self.options.clone();
        options.includes = Some(Arc::new(Folders::new(&self.include_folders)));
        options
    }
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        let settings = Setting::GROUPS.iter().flat_map(|&(heading, settings)| {
            settings.iter().filter(|it| may_be_named(it)).map(move |setting| flag(setting).help_heading(heading))
        });
        let folders = Arg::new("include").short('I').long("include").value_name("DIR").action(ArgAction::Append);
        let folders =
            folders.value_parser(clap::value_parser!(PathBuf)).help("Look for included files in this folder too");
        let plan = Arg::new("bindings")
            .long("bindings")
            .value_name("FILE")
            .value_parser(|path: &str| read_plan(path.as_ref()));
        command
            .args(settings)
            .arg(folders.help_heading("Input"))
            .arg(plan.help("Read slots and texel formats from a TOML file").help_heading("Text output and bindings"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Options::default();
        options.bindings = matches.get_one::<BindingPlan>("bindings").cloned().unwrap_or_default();
        for Setting { name, .. } in Setting::all() {
            for value in matches.try_get_many::<String>(name).into_iter().flatten().flatten() {
                options.set(name, value).map_err(|message| clap::Error::raw(ErrorKind::InvalidValue, message))?;
            }
        }
        Ok(Self { options, include_folders: matches.get_many("include").into_iter().flatten().cloned().collect() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn flag(setting: &Setting) -> Arg {
    let flag = Arg::new(setting.name).long(setting.name).short(setting.short).help(setting.help);
    let Some(value) = setting.value else {
        return flag.action(ArgAction::Append).num_args(0).default_missing_value("true");
    };
    let flag = flag.value_name(value).action(if setting.is_list { ArgAction::Append } else { ArgAction::Set });
    match setting.choices() {
        choices if choices.is_empty() => flag,
        choices => flag.allow_hyphen_values(true).value_parser(PossibleValuesParser::new(choices)),
    }
}

pub fn read_plan(path: &Path) -> Result<BindingPlan, String> {
    BindingPlan::from_toml(&crate::files::read_text(path)?)
}
