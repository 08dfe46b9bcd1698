//! The writer: IR in, assembly out.

use expect_test::{Expect, expect};
use polyshade_base::{SourceMap, Span};
use polyshade_ir::text;
use polyshade_spirv::{Environment, Options, Sources, assemble, disassemble, disassemble_with_names, write};

fn words(source: &str, options: &Options) -> Result<Vec<u32>, String> {
    write(&text::parse(source, 1).unwrap(), options).map_err(|error| error.message)
}

/// Checks the lines of the output that have any of `wanted` in them, or the error.
fn check(source: &str, options: Options, wanted: &[&str], expected: Expect) {
    let lines = |text: String| {
        text.lines().filter(|line| wanted.iter().any(|it| line.contains(it))).collect::<Vec<_>>().join("\n")
    };
    expected
        .assert_eq(&words(source, &options).map_or_else(|error| error, |words| lines(disassemble_with_names(&words))));
}

fn on(environment: Environment) -> Options<'static> {
    Options { environment, ..Options::default() }
}

const BUFFER: &str = "layout #1 = array(4, _)
global @data: ptr<storage, array<u32>, #1> binding(0, 1)
fn @main {
  %sum: u32 = subgroup_broadcast_first 1u
  %0: ptr<storage, u32> = access @data, 0u
  store %0, %sum
  return
}
entry \"main\" compute @main workgroup_size(1u, 1u, 1u)";

#[test]
fn a_buffer_is_wrapped_in_a_block_and_listed_from_1_4() {
    check(
        BUFFER,
        on(Environment::Vulkan1_2),
        &["OpEntryPoint", "OpDecorate", "OpVariable", "OpAccessChain"],
        expect![[r#"
        OpEntryPoint GLCompute %main "main" %data
        OpDecorate %10 ArrayStride 4
        OpDecorate %9 Block
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 1
        %data = OpVariable %11 StorageBuffer
        %15 = OpAccessChain %StorageBuffer_u32 %data %u32_0 %u32_0"#]],
    );
}

#[test]
fn what_the_environment_lacks_is_an_error() {
    check(
        BUFFER,
        on(Environment::Vulkan1_0),
        &[],
        expect!["this needs the SPIR-V capability `GroupNonUniform`, which vulkan1.0 lacks"],
    );
}

#[test]
fn stripping_leaves_out_the_names() {
    check(
        BUFFER,
        Options::default(),
        &["OpName"],
        expect![[r#"
        OpName %main "main"
        OpName %data "data"
        OpName %sum "sum""#]],
    );
    check(BUFFER, Options { strip: true, ..Options::default() }, &["OpName"], expect![""]);
}

#[test]
fn debug_information_has_the_line_of_each_statement() {
    let mut map = SourceMap::default();
    map.add("sum.ir".into(), BUFFER.into(), Span::NONE);
    let sources = Some(Sources { map: &map, language: polyshade_ir::spirv::SourceLanguage::Unknown });
    check(
        BUFFER,
        Options { sources, ..Options::default() },
        &["OpLine", "DebugValue", "DebugFunctionDef", "OpStore"],
        expect![[r#"
        OpLine %1 3 4
        %21 = OpExtInst %void %4 DebugFunctionDefinition %18 %main
        OpLine %1 4 15
        %32 = OpExtInst %void %4 DebugValue %31 %sum %11
        OpLine %1 5 27
        OpLine %1 6 3
        OpStore %46 %sum
        OpLine %1 7 3"#]],
    );
}

#[test]
fn every_path_through_a_continue_construct_leads_to_its_end() {
    let source = "fn @main {
          %0 = loop
          continuing
            if true
              unreachable
            end
            break_if %0, true
          end
          return
        }
        entry \"main\" fragment @main";
    check(
        source,
        Options::default(),
        &["OpBranch", "OpUnreachable", "Merge"],
        expect![[r#"
        OpBranch %5
        OpLoopMerge %8 %7 None
        OpBranch %6
        OpBranch %7
        OpSelectionMerge %12 None
        OpBranchConditional %true %11 %12
        OpBranch %12
        OpBranchConditional %true %8 %5"#]],
    );
}

#[test]
fn disassembly_assembles_to_the_same_words() {
    let words = words(BUFFER, &Options::default()).unwrap();
    assert_eq!(assemble(&disassemble(&words), 1, Environment::default()).unwrap().words, words);
}
