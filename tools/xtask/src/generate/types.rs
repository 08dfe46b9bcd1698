//! The types of generated programs, and how each language spells them.

use polyshade::Language;

use super::program::Generator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Int,
    Uint,
    /// Always a small whole number, so that no operation rounds.
    Float,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// A scalar or a vector, by its size.
    Numbers(Kind, u32),
    /// So many vectors of so many floats: columns, or for HLSL, rows.
    Matrix(u32, u32),
    Array(Box<Type>, u32),
    /// An index of [`Generator::structs`].
    Struct(usize),
}

pub const UINT: Type = Type::Numbers(Kind::Uint, 1);

impl Generator {
    pub fn any_kind(&mut self) -> Kind {
        self.pick(&[Kind::Int, Kind::Int, Kind::Uint, Kind::Uint, Kind::Float])
    }

    /// A type that is no array, so that it can be a parameter or a result.
    pub fn any_value_type(&mut self) -> Type {
        match self.below(10) {
            0 => Type::Matrix(2 + self.below(3), 2 + self.below(3)),
            1 | 2 if !self.structs.is_empty() => Type::Struct(self.below(self.structs.len() as u32) as usize),
            _ => Type::Numbers(self.any_kind(), self.pick(&[1, 1, 1, 2, 3, 4])),
        }
    }

    pub fn any_type(&mut self) -> Type {
        let ty = self.any_value_type();
        if self.size_bound(&ty) <= 128 && self.chance(20) { Type::Array(Box::new(ty), 2 + self.below(3)) } else { ty }
    }

    /// The types of the parts of `ty`; none for a scalar.
    pub fn parts(&self, ty: &Type) -> Vec<Type> {
        match *ty {
            Type::Numbers(_, 1) => Vec::new(),
            Type::Numbers(kind, size) => vec![Type::Numbers(kind, 1); size as usize],
            Type::Matrix(count, size) => vec![Type::Numbers(Kind::Float, size); count as usize],
            Type::Array(ref element, count) => vec![(**element).clone(); count as usize],
            Type::Struct(index) => self.structs[index].clone(),
        }
    }

    pub fn holds(&self, whole: &Type, part: &Type) -> bool {
        whole == part || self.parts(whole).iter().any(|inner| self.holds(inner, part))
    }

    /// Bytes that are enough for `ty` in any layout.
    pub fn size_bound(&self, ty: &Type) -> usize {
        match ty {
            Type::Numbers(..) => 16,
            Type::Matrix(..) => 64,
            _ => self.parts(ty).iter().map(|part| self.size_bound(part)).sum(),
        }
    }

    /// The one of three spellings that is for the program's language.
    pub fn by_language<T>(&self, wgsl: T, hlsl: T, glsl: T) -> T {
        match self.language {
            Language::Wgsl => wgsl,
            Language::Hlsl => hlsl,
            _ => glsl,
        }
    }

    pub fn spell(&self, ty: &Type) -> String {
        match *ty {
            Type::Numbers(kind, size) => {
                let (wgsl, c, prefix) =
                    [("i32", "int", "i"), ("u32", "uint", "u"), ("f32", "float", "")][kind as usize];
                match size {
                    1 => self.by_language(wgsl, c, c).into(),
                    _ => self.by_language(
                        format!("vec{size}<{wgsl}>"),
                        format!("{c}{size}"),
                        format!("{prefix}vec{size}"),
                    ),
                }
            }
            Type::Matrix(count, size) => {
                format!("{}{count}x{size}{}", self.by_language("mat", "float", "mat"), self.by_language("f", "", ""))
            }
            Type::Array(ref element, count) if self.language == Language::Wgsl => {
                format!("array<{}, {count}>", self.spell(element))
            }
            Type::Array(ref element, count) => format!("{}[{count}]", self.spell(element)),
            Type::Struct(index) => format!("S{index}"),
        }
    }

    /// `name` with its type, as a member or a parameter is declared.
    pub fn declarator(&self, name: &str, ty: &Type) -> String {
        match ty {
            _ if self.language == Language::Wgsl => format!("{name}: {}", self.spell(ty)),
            Type::Array(element, count) => format!("{} {name}[{count}]", self.spell(element)),
            _ => format!("{} {name}", self.spell(ty)),
        }
    }

    /// `parts` as one value. HLSL can do that for an array or a struct only in an initializer.
    pub fn construct(&self, ty: &Type, parts: &[String]) -> String {
        match ty {
            Type::Array(..) | Type::Struct(_) if self.language == Language::Hlsl => format!("{{{}}}", parts.join(", ")),
            _ => format!("{}({})", self.spell(ty), parts.join(", ")),
        }
    }
}
