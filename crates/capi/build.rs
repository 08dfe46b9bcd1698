//! Gives the shared library the name that it is installed under.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos" | "ios") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libpolyshade.dylib"),
        Ok("linux" | "android" | "freebsd") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libpolyshade.so"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
