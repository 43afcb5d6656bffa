//! How the shared library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // It stays mapped after `dlclose`: a host thread that has called it may still hold thread-local destructors
        // that point into its code.
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete"),
        // Otherwise a program would look for it where it was built.
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/liblimen.dylib"),
        _ => {}
    }
}
