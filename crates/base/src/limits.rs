//! Limits on input. Past one, the compiler refuses quickly; below them all, it runs on a 1 MiB stack.

/// Bytes of source in one compilation, includes and all.
pub const SOURCE_BYTES: usize = 256 << 20;

/// Errors that one run reports.
pub const DIAGNOSTICS: usize = 100;

/// Bytes in one identifier.
pub const NAME_BYTES: usize = 4096;

/// Levels of expressions inside one another. A chain such as `a + b + c` is one level.
pub const EXPRESSION_DEPTH: usize = 256;

/// Levels of statements inside one another. A chain of `else if` is one level.
pub const STATEMENT_DEPTH: usize = 160;

/// Levels of control flow regions, in which each `else if` counts. SPIR-V allows 1023.
pub const REGION_DEPTH: usize = 1020;

/// Levels of arrays and structs inside one another, which is all that SPIR-V allows.
pub const TYPE_DEPTH: usize = 255;

/// Members of a struct, which is all that SPIR-V allows.
pub const STRUCT_MEMBERS: usize = 16_383;

/// Parameters of a function, which is all that SPIR-V allows.
pub const PARAMETERS: usize = 255;

/// Selector values in a `switch`, which is all that SPIR-V allows.
pub const CASE_SELECTORS: usize = 16_383;

/// Operands of a constructor, which is all that one SPIR-V instruction holds.
pub const CONSTRUCTOR_OPERANDS: usize = 65_532;

/// Struct members in a type, counting those of a nested struct each time that it appears.
pub const TYPE_MEMBERS: u32 = 1 << 18;

/// Bytes in a variable or value that is not in a buffer.
pub const VALUE_BYTES: u32 = 64 << 20;
