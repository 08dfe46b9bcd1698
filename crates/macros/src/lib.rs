//! [`include_spirv!`] compiles a shader while Rust compiles.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use polyshade::{Folders, Options, Source, Target};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Lit, LitStr, Result, Token};

/// Compiles a WGSL, HLSL, GLSL or SPIR-V file to a `&'static [u32]` of SPIR-V.
///
/// Paths start at the package's `Cargo.toml`. The options are the flags of `polyshade compile`, with `_` for `-`; one
/// that is a list may be repeated. The crate is rebuilt when the shader or a file that it includes changes.
///
/// ```
/// const SHADER: &[u32] = polyshade_macros::include_spirv!(
///     "tests/shaders/tint.hlsl",
///     stage = "fragment",
///     define = "GAIN=2",
///     target_env = "vulkan1.3",
///     optimize = true,
/// );
/// assert_eq!(SHADER[..2], [0x0723_0203, 0x0001_0600]);
/// ```
///
/// An error in the shader is an error of the Rust compiler:
///
/// ```compile_fail
/// const SHADER: &[u32] = polyshade_macros::include_spirv!("tests/shaders/tint.hlsl", stage = "fragment");
/// ```
#[proc_macro]
pub fn include_spirv(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into()).unwrap_or_else(Error::into_compile_error).into()
}

struct Request {
    path: LitStr,
    options: Options,
    folders: Vec<PathBuf>,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut request = Self { path: input.parse()?, options: Options::default(), folders: Vec::new() };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let (name, _) = (Ident::parse_any(input)?, input.parse::<Token![=]>()?);
            let value = match input.parse()? {
                Lit::Str(text) => text.value(),
                Lit::Bool(truth) => truth.value.to_string(),
                Lit::Int(number) => number.to_string(),
                other => return Err(Error::new(other.span(), "expected a string, a whole number, `true` or `false`")),
            };
            match name.unraw().to_string().replace('_', "-").as_str() {
                "include" => request.folders.push(in_package(&value)),
                other => request.options.set(other, &value).map_err(|message| Error::new(name.span(), message))?,
            }
        }
        Ok(request)
    }
}

fn in_package(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path)
}

fn expand(input: TokenStream) -> Result<TokenStream> {
    let Request { path, mut options, folders } = syn::parse2(input)?;
    let (name, includes) = (in_package(&path.value()).display().to_string(), Arc::new(Folders::new(folders)));
    let bytes =
        std::fs::read(&name).map_err(|error| Error::new(path.span(), format!("cannot read `{name}`: {error}")))?;
    options.includes = Some(includes.clone());
    let output = polyshade::compile(Source::new(&name, &bytes), Target::Spirv, &options)
        .map_err(|report| Error::new(path.span(), format!("this shader does not compile\n\n{report}\n")))?;
    let (words, included) = (output.words().unwrap_or_default(), includes.found());
    // Including a file is the only stable way to make Cargo watch it.
    Ok(quote! {{
        const _: &[&[u8]] = &[::core::include_bytes!(#name) #(, ::core::include_bytes!(#included))*];
        const WORDS: &[u32] = &[#(#words),*];
        WORDS
    }})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn included_files_are_watched() {
        let code = expand(quote!("tests/shaders/tint.hlsl", stage = "fragment", define = "GAIN")).unwrap().to_string();
        assert!(code.contains("tint.hlsl\"") && code.contains("material.hlsli\""), "{code}");
    }

    #[test]
    fn errors_show_the_shaders_line() {
        let error = expand(quote!("tests/shaders/tint.hlsl", stage = "fragment")).unwrap_err().to_string();
        assert!(error.contains("`GAIN` is not declared") && error.contains("tint.hlsl:4:"), "{error}");
    }
}
