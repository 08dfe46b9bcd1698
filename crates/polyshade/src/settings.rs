//! The options by name. The command line, manifests, `include_spirv!`, C and JavaScript all read this one table.

#[cfg(feature = "hlsl-in")]
use crate::{BufferLayout, HlslVersion};
use crate::{Environment, GlslVersion, Language, Loss, MslVersion, Options, Safety, ShaderModel, Stage};

/// An option that [`Options::set`] takes as text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// Its name, which is also its flag on the command line.
    pub name: &'static str,
    /// Its flag of one letter.
    pub short: Option<char>,
    /// A placeholder for its value, or `None` for a switch, which takes `true` or `false`.
    pub value: Option<&'static str>,
    /// Whether each use adds to the earlier ones.
    pub is_list: bool,
    /// What it does.
    pub help: &'static str,
    choices: fn() -> Vec<&'static str>,
    apply: fn(&mut Options, &str) -> Result<(), String>,
}

impl Setting {
    /// Every setting, in groups with headings.
    pub const GROUPS: &[(&str, &[Self])] = &[
        ("Input", INPUT),
        #[cfg(feature = "hlsl-in")]
        ("HLSL input", HLSL_INPUT),
        ("Output", OUTPUT),
        ("Text output and bindings", TEXT_OUTPUT),
    ];

    /// Every setting.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Self::GROUPS.iter().flat_map(|group| group.1)
    }

    /// The values that it takes, if they can be listed.
    pub fn choices(&self) -> Vec<&'static str> {
        (self.choices)()
    }

    const fn text(
        name: &'static str,
        value: &'static str,
        help: &'static str,
        apply: fn(&mut Options, &str) -> Result<(), String>,
    ) -> Self {
        Self { name, short: None, value: Some(value), is_list: false, help, choices: Vec::new, apply }
    }

    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    const fn list(self) -> Self {
        Self { is_list: true, ..self }
    }
}

impl Options {
    /// Sets the option that the command line calls `--name`. A switch takes `true` or `false`.
    ///
    /// ```
    /// let mut options = polyshade::Options::default();
    /// options.set("target-env", "vulkan1.3")?;
    /// options.set("define", "SAMPLES=4")?;
    /// assert!(options.set("stage", "pixel").unwrap_err().contains("fragment"));
    /// # Ok::<(), String>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(setting) = Setting::all().find(|setting| setting.name == name) else {
            let close = polyshade_base::closest_match(name, Setting::all().map(|setting| setting.name));
            let advice = close.map_or(String::new(), |close| format!("; did you mean `{close}`?"));
            return Err(format!("there is no option `{name}`{advice}"));
        };
        (setting.apply)(self, value).map_err(|reason| format!("`{name}` cannot be `{value}`: {reason}"))
    }
}

/// A field that is a `bool`, or an `Option` of one if it has a placeholder.
macro_rules! switch {
    ($name:literal, $($field:ident).+, $help:literal) => {
        Setting { value: None, ..switch!($name, "BOOL", $($field).+, $help) }
    };
    ($name:literal, $value:literal, $($field:ident).+, $help:literal) => {
        choice!($name, $value, $($field).+, &[true, false], |truth| if truth { "true" } else { "false" }, $help)
    };
}

/// A field that is one of `$all`, or an `Option` of one.
macro_rules! choice {
    ($name:literal, $value:literal, $($field:ident).+, $all:expr, $name_of:expr, $help:literal) => {
        Setting {
            choices: || $all.iter().copied().map($name_of).collect(),
            ..Setting::text($name, $value, $help, |options, text| {
                pick($all, $name_of, text).map(|picked| options.$($field).+ = picked.into())
            })
        }
    };
}

#[rustfmt::skip]
const INPUT: &[Setting] = &[
    choice!("from", "LANGUAGE", language, Language::ALL, Language::name, "The language [default: the file's extension]"),
    choice!("stage", "STAGE", stage, Stage::ALL, Stage::name, "The stage [default: what the source or its name says]"),
    Setting::text("entry", "NAME", "The entry point [default: all for WGSL and SPIR-V, else `main`]", set_entry),
    Setting::text("override", "KEY=VALUE", "Set an override or a specialization constant, by its name or id",
        add_override).list(),
    switch!("native", native, "Accept the WGSL that native wgpu programs use beyond WebGPU"),
    Setting::text("define", "NAME[=VALUE]", "Define a macro; without a value it is 1", add_define).short('D').list(),
    switch!("auto-map", auto_map, "Accept GLSL for OpenGL, and assign the bindings and locations that it leaves out"),
    switch!("invert-y", invert_y, "Negate the y of the position that HLSL or GLSL writes"),
];

#[cfg(feature = "hlsl-in")]
#[rustfmt::skip]
const HLSL_INPUT: &[Setting] = &[
    choice!("hlsl-version", "YEAR", hlsl_version, HlslVersion::ALL, HlslVersion::name,
        "The version of the language [default: 2021]"),
    switch!("enable-16bit-types", enable_16bit_types,
        "Make `half` 16 bits wide, and allow `float16_t`, `int16_t` and `uint16_t`"),
    choice!("layout", "LAYOUT", layout, BufferLayout::ALL, BufferLayout::name,
        "How buffers are laid out [default: relaxed]"),
    switch!("row-major", row_major, "Make matrices row-major where the source does not say"),
    Setting::text("shift", "LETTER[,spaceN]=AMOUNT",
        "Add to the registers of one letter, in one space or all, as in `t=100` or `u,space1=200`", add_shift).list(),
];

#[rustfmt::skip]
const OUTPUT: &[Setting] = &[
    choice!("target-env", "ENV", environment, Environment::ALL, Environment::name,
        "The version of Vulkan that must accept SPIR-V [default: vulkan1.1]"),
    switch!("optimize", optimize, "Optimize").short('O'),
    switch!("debug-info", debug_info, "Keep the source and its lines, for debuggers").short('g'),
    switch!("strip", strip, "Leave the source's names out of SPIR-V"),
    switch!("keep-unused", keep_unused, "Keep the resources that no entry point uses"),
    Setting::text("safety", "RULES",
        "The safety rules to apply, separated by commas: all, none, indices, texels, arithmetic, workgroup, loops, \
        padding [default: all for WGSL, else arithmetic]", add_safety).list(),
];

#[rustfmt::skip]
const TEXT_OUTPUT: &[Setting] = &[
    choice!("shader-model", "MODEL", text.shader_model, ShaderModel::ALL, ShaderModel::name,
        "The shader model that HLSL may use; 5.1 is for FXC [default: 6.6]"),
    choice!("glsl-version", "VERSION", text.glsl_version, GlslVersion::ALL, GlslVersion::name,
        "The version of GLSL [default: 460]"),
    choice!("msl-version", "VERSION", text.msl.version, MslVersion::ALL, MslVersion::name,
        "The newest version of MSL whose features may be used [default: 3.2]"),
    switch!("ios", text.msl.is_ios, "Write MSL for iOS"),
    switch!("argument-buffers", text.msl.argument_buffers, "Put each set of resources in one Metal argument buffer"),
    switch!("wgsl-extensions", "BOOL", text.wgsl_extensions,
        "Use WGSL's immediates and depth bounds, which not every browser has [default: for WGSL source]"),
    switch!("flip-y", text.flip_y, "Negate the y of positions"),
    choice!("depth-range", "RANGE", text.widen_depth, &[false, true], |is_wide| if is_wide { "-1..1" } else { "0..1" },
        "The depth range of the API's clip space [default: -1..1 for OpenGL unless the source is GLSL, else 0..1]"),
    switch!("base-indices", "BOOL", text.base_indices,
        "Add the base vertex and instance to their indices where the target does not \
        [default: unless the source is HLSL]"),
    Setting::text("allow-loss", "WHAT",
        "Drop what the target lacks, although that can change the picture: point-size, early-tests", add_losses).list(),
    Setting::text("bind", "RESOURCE=CHOICE",
        "Choose a slot or a texel format, as in `0:1=5`, `0:2/sampler=1:0`, `push_constants=3:0` or `0:4=rgba8unorm`",
        |options, text| text.parse().map(|rule| options.bindings.rules.push(rule))).list(),
];

fn pick<T: Copy>(all: &[T], name_of: fn(T) -> &'static str, text: &str) -> Result<T, String> {
    let names = || all.iter().copied().map(name_of).collect::<Vec<_>>().join(", ");
    all.iter().copied().find(|&value| name_of(value) == text).ok_or_else(|| format!("expected one of {}", names()))
}

fn set_entry(options: &mut Options, name: &str) -> Result<(), String> {
    options.entry = Some(name.to_owned());
    Ok(())
}

fn add_override(options: &mut Options, text: &str) -> Result<(), String> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    let value = value.parse().map_err(|_| "the value must be a number, `true` or `false`")?;
    options.overrides.push((key.to_owned(), value));
    Ok(())
}

fn add_define(options: &mut Options, text: &str) -> Result<(), String> {
    let (name, body) = text.split_once('=').unwrap_or((text, "1"));
    options.defines.push((name.to_owned(), body.to_owned()));
    Ok(())
}

#[cfg(feature = "hlsl-in")]
fn add_shift(options: &mut Options, text: &str) -> Result<(), String> {
    let parse = || {
        let (registers, amount) = text.split_once('=')?;
        let (letter, space) = registers.split_once(",space").unzip();
        let class = crate::RegisterClass::from_letter(letter.unwrap_or(registers).parse().ok()?)?;
        let space = space.map(str::parse).transpose().ok()?;
        Some(crate::RegisterShift { class, space, amount: amount.parse().ok()? })
    };
    options.register_shifts.push(parse().ok_or("expected `b`, `s`, `t` or `u`, perhaps a space, and an amount")?);
    Ok(())
}

fn add_safety(options: &mut Options, rules: &str) -> Result<(), String> {
    let safety = options.safety.get_or_insert(Safety::NONE);
    for rule in rules.split(',') {
        match rule {
            "all" => *safety = Safety::ALL,
            "none" => {}
            "indices" => safety.clamp_indices = true,
            "texels" => safety.clamp_texel_coordinates = true,
            "arithmetic" => safety.guard_arithmetic = true,
            "workgroup" => safety.zero_workgroup_memory = true,
            "loops" => safety.bound_loops = true,
            "padding" => safety.keep_padding = true,
            _ => return Err(format!("`{rule}` is not a rule")),
        }
    }
    Ok(())
}

fn add_losses(options: &mut Options, names: &str) -> Result<(), String> {
    names.split(',').try_for_each(|name| pick(Loss::ALL, Loss::name, name).map(|loss| options.text.losses.push(loss)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stated_default_is_the_default() {
        for setting in Setting::all() {
            let stated = setting.help.split_once("[default: ").and_then(|(_, rest)| rest.strip_suffix(']'));
            let Some(default) =
                stated.filter(|text| !text.contains(' ')).or(setting.value.is_none().then_some("false"))
            else {
                continue;
            };
            let mut options = Options::default();
            options.set(setting.name, default).unwrap();
            assert_eq!(format!("{options:?}"), format!("{:?}", Options::default()), "for {}", setting.name);
        }
    }

    #[test]
    fn errors_name_the_option_and_what_it_takes() {
        let error = |name, value| Options::default().set(name, value).unwrap_err();
        assert_eq!(error("optimise", "true"), "there is no option `optimise`; did you mean `optimize`?");
        assert_eq!(error("strip", "yes"), "`strip` cannot be `yes`: expected one of true, false");
    }
}
