//! The passes that come before the SPIR-V writer.

use polyshade_base::Diagnostic;
use polyshade_ir::{Module, Op, Space};

use crate::exits::{self, Exits};
use crate::local::{self, Expansions, When};
use crate::memory::words;
use crate::pointers::{self, Argument};
use crate::{Program, Safety, workgroup};

static EXPANSIONS: Expansions = Expansions::GUARDS
    .with(When::Always, &[Op::Saturate, Op::LeadingZeros, Op::TrailingZeros, Op::WorkgroupUniformLoad])
    .with(When::Always, Expansions::PACKED_BYTES)
    .with(When::Integer, &[Op::Dot])
    .with(When::Matrix, &[Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div])
    .with(When::Not32Bits, Expansions::BIT_COUNTS)
    .with(When::Not32Bits, &[Op::ExtractBits, Op::InsertBits]);

/// Leaves only what SPIR-V can spell, with the guards that `safety` asks for. The optimizer sees those guards too.
///
/// Afterwards a pointer argument is a whole variable in function, private or handle space, there is no `Block`, and
/// an exit is one of: `Continue` of the innermost loop, or `Break` from the innermost loop, from the innermost switch
/// with no loop between, or from the `If` directly around it.
pub fn prepare_for_spirv(module: &mut Module, safety: &Safety, optimizes: bool) -> Result<(), Diagnostic> {
    crate::interlock::enclose(module);
    let program = &mut Program::new(module);
    pointers::specialize(program, &|argument| match argument {
        Argument::Pointer { space, is_whole } => {
            is_whole && matches!(space, Space::Function | Space::Private | Space::Handle)
        }
        Argument::Handle => true,
    })?;
    local::rewrite(program, &EXPANSIONS, safety);
    words::lower_views(program)?;
    workgroup::zero(program, safety.zero_workgroup_memory);
    if optimizes {
        crate::optimize(program);
    }
    exits::lower(program, Exits::SPIRV)
}
