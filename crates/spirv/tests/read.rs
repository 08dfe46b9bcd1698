//! The reader: assembly in, IR out.

use expect_test::{Expect, expect};
use polyshade_base::Diagnostic;
use polyshade_ir::{Module, text};
use polyshade_passes::{Safety, prepare_for_spirv};
use polyshade_spirv::{Environment, assemble, decode, read, write};

const START: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main"
OpName %main "main"
OpName %count "count"
OpName %color "color"
OpDecorate %count Location 0
OpDecorate %color Location 0
"#;

const DECLARATIONS: &str = "
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%i32 = OpTypeInt 32 1
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%vec4 = OpTypeVector %f32 4
%to_count = OpTypePointer Input %u32
%to_color = OpTypePointer Output %vec4
%count = OpVariable %to_count Input
%color = OpVariable %to_color Output
%one = OpConstant %u32 1
%minus = OpConstant %i32 -2
";

/// A module with these annotations and declarations, and a function that loads `%n` and then has `body`.
fn words(annotations: &str, declarations: &str, body: &str) -> Vec<u32> {
    let start = "%main = OpFunction %void None %action\n%start = OpLabel\n%n = OpLoad %u32 %count";
    let text = [START, annotations, DECLARATIONS, declarations, start, body, "OpReturn\nOpFunctionEnd"].join("\n");
    assemble(&text, 1, Environment::Vulkan1_2).unwrap().words
}

fn show(module: Result<Module, Diagnostic>, from: &str) -> String {
    let text = module.map(|module| text::print(&module));
    text.map_or_else(
        |error| error.message,
        |text| text[text.find(from).unwrap()..text.find("\nentry").unwrap()].to_owned(),
    )
}

fn check(body: &str, expected: Expect) {
    expected.assert_eq(&show(read(&words("", "", body), &[]), "fn @main"));
}

#[test]
fn the_opcode_decides_the_sign_of_its_operands() {
    check(
        "%a = OpSDiv %u32 %n %minus\n%b = OpULessThan %bool %minus %a\n%c = OpConvertSToF %f32 %n",
        expect![[r#"
        fn @main {
          %0: u32 = load @count
          %1: i32 = convert %0
          %2: i32 = div %1, -2i
          %3: u32 = convert %2
          %4: bool = less 4294967294u, %3
          %5: i32 = convert %0
          %6: f32 = convert %5
          return
        }
    "#]],
    );
}

#[test]
fn an_unordered_comparison_stays_true_for_nan() {
    check(
        "%x = OpConvertUToF %f32 %n\n%a = OpFUnordLessThan %bool %x %x\n%b = OpFOrdNotEqual %bool %x %x",
        expect![[r#"
        fn @main {
          %0: u32 = load @count
          %1: f32 = convert %0
          %2: bool = greater_equal %1, %1
          %3: bool = not %2
          %4: bool = less %1, %1
          %5: bool = greater %1, %1
          %6: bool = or %4, %5
          return
        }
    "#]],
    );
}

#[test]
fn a_shuffle_of_two_vectors_is_built_from_runs() {
    check(
        "%a = OpLoad %vec4 %color\n%b = OpFNegate %vec4 %a\n%c = OpVectorShuffle %vec4 %a %b 5 4 0xffffffff 2",
        expect![[r#"
        fn @main {
          %0: u32 = load @count
          %1: vec4<f32> = load @color
          %2: vec4<f32> = neg %1
          %3: vec3<f32> = swizzle %2, yxx
          %4: f32 = extract %1, 2
          %5: vec4<f32> = construct %3, %4
          return
        }
    "#]],
    );
}

const LOOP: &str = "OpBranch %header
    %header = OpLabel
    %i = OpPhi %u32 %n %start %next %header
    %next = OpISub %u32 %i %one
    %done = OpIEqual %bool %next %one
    OpLoopMerge %after %header None
    OpBranchConditional %done %after %header
    %after = OpLabel
    %kept = OpIMul %u32 %next %i";

#[test]
fn a_value_that_outlives_its_loop_is_kept_in_a_variable() {
    check(
        LOOP,
        expect![[r#"
        fn @main {
          %0: ptr<function, u32> = variable
          %1: ptr<function, u32> = variable
          %2: ptr<function, u32> = variable
          %3: u32 = load @count
          store %2, %3
          %5 = loop
            %6: u32 = load %2
            store %0, %6
            %8: u32 = sub %6, 1u
            store %1, %8
            %10: bool = equal %8, 1u
            store %2, %8
            if %10
              break %5
            end
          end
          %16: u32 = load %1
          %17: u32 = load %0
          %18: u32 = mul %16, %17
          return
        }
    "#]],
    );
}

#[test]
fn cases_are_put_in_the_order_of_their_fallthrough() {
    check(
        "OpSelectionMerge %after None
        OpSwitch %n %default 1 %last 2 %last 3 %first 4 %after
        %first = OpLabel
        OpBranch %default
        %default = OpLabel
        OpBranch %last
        %last = OpLabel
        OpKill
        %after = OpLabel",
        expect![[r#"
            fn @main {
              %0: u32 = load @count
              switch %0
              case 3u
                fallthrough
              case _
                fallthrough
              case 1u, 2u
                terminate
              case 4u
              end
              return
            }
        "#]],
    );
}

#[test]
fn a_buffer_keeps_its_offsets_strides_and_majorness() {
    let annotations = r#"OpName %Data "Data"
        OpName %data "data"
        OpMemberName %Data 0 "matrices"
        OpDecorate %Data BufferBlock
        OpMemberDecorate %Data 0 Offset 32
        OpMemberDecorate %Data 0 RowMajor
        OpMemberDecorate %Data 0 MatrixStride 16
        OpDecorate %matrices ArrayStride 80
        OpDecorate %data NonWritable
        OpDecorate %data DescriptorSet 1
        OpDecorate %data Binding 2"#;
    let declarations = "%matrix = OpTypeMatrix %vec4 2
        %matrices = OpTypeRuntimeArray %matrix
        %Data = OpTypeStruct %matrices
        %to_data = OpTypePointer Uniform %Data
        %data = OpVariable %to_data Uniform";
    let body = "%length = OpArrayLength %u32 %data 0";
    expect![[r#"
        layout #1 = row_major(16)
        layout #2 = array(80, #1)
        layout #3 = struct(112) {32: #2}
        struct !Data {
          matrices: array<mat2x4<f32>>
        }
        global @count: ptr<input, u32, read> location(0)
        global @color: ptr<output, vec4<f32>> location(0)
        global @data: ptr<storage, !Data, read, #3> binding(1, 2)

        fn @main {
          %0: u32 = load @count
          %1: ptr<storage, array<mat2x4<f32>>, read, #2> = access @data, 0u
          %2: u32 = array_length %1
          return
        }
    "#]]
    .assert_eq(&show(read(&words(annotations, declarations, body), &[]), "layout"));
}

#[test]
fn specialization_constants_become_overrides() {
    let declarations = "%size = OpSpecConstant %u32 4\n%half = OpSpecConstantOp %i32 SDiv %size %minus";
    let module = read(&words("OpDecorate %size SpecId 7\nOpName %size \"size\"", declarations, ""), &[]);
    expect![[r#"
        override size: u32 id(7) preserved = 4u
        deferred {
          $0: u32 = override 0
          $1: i32 = convert $0
          $2: i32 = div $1, -2i
        }
        global @count: ptr<input, u32, read> location(0)
        global @color: ptr<output, vec4<f32>> location(0)

        fn @main {
          %0: u32 = load @count
          return
        }
    "#]]
    .assert_eq(&show(module, "override"));
}

#[test]
fn an_error_names_the_instruction() {
    check("%a = OpIAdd %u32 %n %f32", expect!["this `OpIAdd` uses %9, which is not a value here"]);
    check("%a = OpLoad %u32 %n", expect!["this `OpLoad` needs a pointer"]);
    check(
        "OpBranch %start\n%after = OpLabel",
        expect!["this `OpBranch` branches to a block that no merge instruction accounts for"],
    );
    check("%after = OpLabel", expect!["this `OpLabel` follows a block that has no terminator"]);
}

#[test]
fn either_byte_order_is_read() {
    let words = words("", "", LOOP);
    let big_endian: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(decode(&big_endian).unwrap(), words);
    assert!(decode(&big_endian[..21]).unwrap_err().message.contains("cut short"));
    assert!(decode(b"OpCapability Shader").unwrap_err().message.contains("magic number"));
}

#[test]
fn a_damaged_module_is_refused_or_written_but_never_a_panic() {
    let text = include_str!("../../../tests/cases/unusual-structure.spvasm");
    let (whole, mut refused) = (assemble(text, 1, Environment::Vulkan1_1).unwrap().words, 0);
    for at in 0..whole.len() {
        assert!(read(&whole[..at], &[]).is_err() || whole[..at].len() < 16);
        for word in [0, whole[at] ^ 1, whole[at].wrapping_add(2), whole[at] ^ 1 << 16, whole[at / 2], u32::MAX] {
            let damaged = [&whole[..at], &[word], &whole[at + 1..]].concat();
            let written = read(&damaged, &[]).and_then(|mut module| {
                prepare_for_spirv(&mut module, &Safety::ALL, at % 2 == 0)?;
                write(&module, &Default::default())
            });
            refused += usize::from(written.is_err());
        }
    }
    assert!(refused > 3 * whole.len());
}

#[test]
fn a_built_in_value_must_have_its_type() {
    let declarations = "%to_depth = OpTypePointer Output %vec4\n%depth = OpVariable %to_depth Output";
    let words = words("OpDecorate %depth BuiltIn FragDepth", declarations, "%d = OpLoad %vec4 %depth");
    assert!(read(&words, &[]).unwrap_err().message.ends_with("that built-in value has another type"));
}

#[test]
fn only_a_call_can_name_a_function() {
    let words = words("", "", "OpRayQueryTerminateKHR %main");
    assert!(read(&words, &[]).unwrap_err().message.ends_with("which only a call may do here"));
}

#[test]
fn memory_that_vulkan_forbids_is_refused() {
    let sampled = "%image = OpTypeImage %u32 Buffer 0 0 0 1 Unknown\n%to_image = OpTypePointer UniformConstant %image
        %texture = OpVariable %to_image UniformConstant\n%to_texel = OpTypePointer Image %u32";
    let texel = words("", sampled, "%texel = OpImageTexelPointer %to_texel %texture %n %n");
    assert!(read(&texel, &[]).unwrap_err().message.ends_with("it takes a storage texture"));

    let offsets = "OpDecorate %list ArrayStride 4\nOpDecorate %block Block
        OpMemberDecorate %block 0 Offset 8\nOpMemberDecorate %block 1 Offset 0";
    let buffer = "%list = OpTypeRuntimeArray %u32\n%block = OpTypeStruct %u32 %list
        %to_block = OpTypePointer StorageBuffer %block\n%buffer = OpVariable %to_block StorageBuffer";
    let length = words(offsets, buffer, "%length = OpArrayLength %u32 %buffer 1");
    assert!(read(&length, &[]).unwrap_err().message.ends_with("must have the last offset"));

    let stride = "OpDecorate %list ArrayStride 4\nOpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0";
    let buffer = "%many = OpConstant %u32 1073741824\n%list = OpTypeArray %u32 %many\n%block = OpTypeStruct %list
        %to_block = OpTypePointer StorageBuffer %block\n%buffer = OpVariable %to_block StorageBuffer";
    let large = words(stride, buffer, "%copy = OpCopyObject %to_block %buffer");
    assert!(read(&large, &[]).unwrap_err().message.ends_with("smaller than 4 GiB"));

    let buffer = "%block = OpTypeStruct %to_count
        %to_block = OpTypePointer StorageBuffer %block\n%buffer = OpVariable %to_block StorageBuffer";
    let block = "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0";
    let pointers = words(block, buffer, "%copy = OpCopyObject %to_block %buffer");
    assert!(read(&pointers, &[]).unwrap_err().message.ends_with("only physical pointers"));
}

#[test]
fn a_null_or_undefined_pointer_is_refused() {
    for op in ["OpConstantNull", "OpUndef"] {
        let words = words("", &format!("%nowhere = {op} %to_count"), "%loaded = OpLoad %u32 %nowhere");
        assert!(read(&words, &[]).unwrap_err().message.ends_with("can be null or undefined"));
    }
}

#[test]
fn a_location_has_four_components() {
    let words = words("OpDecorate %count Component 4", "", "");
    assert!(read(&words, &[]).unwrap_err().message.ends_with("four components"));
}
