//! Deep and long sources compile, or are refused, on the stack that the library promises to need.

use polyshade::Stage;

use super::{messages, stage};

fn outcome(text: String) -> String {
    let thread = std::thread::Builder::new().stack_size(if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 });
    thread.spawn(move || messages(&text, &stage(Stage::Fragment))).unwrap().join().unwrap()
}

/// Declarations numbered from one to `count`, each made of its number and the one before.
fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|index| link(index, index - 1)).collect()
}

#[test]
fn long_chains_of_declarations_compile() {
    let constants = chain(5000, |this, last| format!("static const int c{this} = c{last} + 1;"));
    let aliases = chain(5000, |this, last| format!("typedef t{last} t{this};"));
    let calls = chain(5000, |this, last| format!("int f{this}() {{ return f{last}(); }}"));
    let start = "static const int c0 = 0; typedef int t0; int f0() { return 0; }";
    assert_eq!(
        outcome(format!("{start}{constants}{aliases}{calls} t5000 main() : SV_Target {{ return c5000 + f5000(); }}")),
        ""
    );
}

#[test]
fn expressions_nest_up_to_their_limit() {
    for (open, close) in
        [("abs(", ")"), ("f(", ")"), ("float(", ")"), ("(a > 0 ? f(a) : ", ")"), ("t[", "].x"), ("g(", ")")]
    {
        let nest = |depth: usize| {
            let value = format!("{}a{}", open.repeat(depth), close.repeat(depth));
            let start = "Buffer<float> t; float f(float x) { return x; } template <typename T> T g(T x) { return x; }";
            outcome(format!("{start} float main(float a : A) : SV_Target {{ return {value}; }}"))
        };
        assert_eq!(nest(120), "", "in {open}");
        assert!(nest(2000).contains("limit"), "in {open}");
        for depth in [200, 250] {
            assert!(nest(depth).is_empty() || nest(depth).contains("limit"), "in {open}");
        }
    }
}

#[test]
fn templates_that_never_end_are_refused() {
    let structs =
        "template <int N> struct S { static const int v = S<N + 1>::v; }; int main() : SV_Target { return S<0>::v; }";
    let bases = "template <int N> struct S : S<N + 1> {}; void main() { S<0> s; }";
    let fields = "template <typename T> struct S { S<S<T> > s; }; void main() { S<int> s; }";
    let functions = "template <int N> void f() { f<2 * N>(); f<2 * N + 1>(); } void main() { f<1>(); }";
    for text in [structs, bases, fields, functions] {
        assert!(outcome(text.to_owned()).contains("error"), "in {text}");
    }
}

#[test]
fn types_that_double_at_each_level_are_refused() {
    let structs = chain(60, |this, last| format!("struct S{this} {{ S{last} a, b; }};"));
    assert!(outcome(format!("struct S0 {{ int a; }}; {structs} void main() {{ S60 s = (S60)1; }}")).contains("limit"));
}

#[test]
fn a_struct_cannot_hold_a_buffer_of_itself() {
    for field in ["StructuredBuffer<A> b", "ConstantBuffer<A> b[2]"] {
        let text = format!("struct A {{ {field}; }}; A g;\nfloat4 main() : SV_Target {{ g.b; return 0; }}");
        let errors = super::messages(&text, &super::stage(polyshade::Stage::Fragment));
        assert!(errors.contains("`A` holds itself"), "{errors}");
    }
}
