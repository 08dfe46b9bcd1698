//! Linear algebra and geometry on float vectors and matrices.

use smallvec::SmallVec;

use super::float::Floats;
use super::{Numeric, Status};
use crate::{Op, Type};

/// Floats, column by column.
type Lanes = SmallVec<[f64; 16]>;

pub(super) fn apply(op: Op, ty: Type, operands: &[Numeric], status: &mut Status) -> Option<Numeric> {
    let first = &operands[0];
    let scalar = first.scalar();
    let mut floats = Floats { scalar, status };
    let [a, b, c]: [Lanes; 3] = std::array::from_fn(|position| {
        operands.get(position).map_or_else(Lanes::new, |x| (0..x.ty.lanes()).map(|index| x.float(index)).collect())
    });
    let one = |number| Lanes::from_slice(&[number]);
    let result = match op {
        Op::Dot => one(floats.dot(&a, &b)),
        Op::Length => one(floats.length(&a)),
        Op::Distance => {
            let difference = floats.zip(&a, &b, |a, b| a - b);
            one(floats.length(&difference))
        }
        Op::Normalize => {
            let length = floats.length(&a);
            a.iter().map(|x| x / length).collect()
        }
        Op::Cross => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| floats.dot(&[a[i], -a[j]], &[b[j], b[i]])).collect(),
        Op::FaceForward if floats.dot(&b, &c) < 0.0 => a,
        Op::FaceForward => a.iter().map(|x| -x).collect(),
        Op::Reflect => {
            let cosine = floats.dot(&b, &a);
            let factor = floats.round(2.0 * cosine);
            a.iter().zip(&b).map(|(incident, normal)| incident - floats.round(factor * normal)).collect()
        }
        Op::Refract => floats.refract(&a, &b, c[0]),
        Op::MatrixProduct => {
            // A vector on the left is a row.
            let rows = if first.ty.is_matrix() { first.ty.rows() as usize } else { 1 };
            floats.product(&a, rows, &b)
        }
        Op::OuterProduct => floats.product(&a, a.len(), &b),
        Op::Determinant => one(floats.determinant(&a)),
        Op::Inverse => {
            let (size, determinant) = (a.len().isqrt(), floats.determinant(&a));
            (0..a.len()).map(|index| floats.cofactor(&a, index % size, index / size) / determinant).collect()
        }
        _ => return None,
    };
    Some(Numeric::from_fn(ty, |index| scalar.lane_from_float(floats.round(result[index]))))
}

impl Floats<'_> {
    fn zip(&mut self, a: &[f64], b: &[f64], combine: impl Fn(f64, f64) -> f64) -> Lanes {
        a.iter().zip(b).map(|(&a, &b)| self.round(combine(a, b))).collect()
    }

    fn dot(&mut self, a: &[f64], b: &[f64]) -> f64 {
        self.zip(a, b, |a, b| a * b).into_iter().fold(0.0, |sum, product| self.round(sum + product))
    }

    fn length(&mut self, vector: &[f64]) -> f64 {
        if let [only] = vector {
            return only.abs();
        }
        let squared = self.dot(vector, vector);
        self.round(squared.sqrt())
    }

    fn refract(&mut self, incident: &[f64], normal: &[f64], ratio: f64) -> Lanes {
        let cosine = self.dot(normal, incident);
        let sine_squared = 1.0 - self.round(cosine * cosine);
        let scaled = self.round(ratio * ratio) * self.round(sine_squared);
        let k = 1.0 - self.round(scaled);
        if k < 0.0 {
            return smallvec::smallvec![0.0; incident.len()];
        }
        let factor = self.round(ratio * cosine) + self.round(k.sqrt());
        let factor = self.round(factor);
        incident.iter().zip(normal).map(|(&i, &n)| self.dot(&[ratio, -factor], &[i, n])).collect()
    }

    /// The product of the matrix `left`, which has `rows` rows, and the matrix `right`.
    fn product(&mut self, left: &[f64], rows: usize, right: &[f64]) -> Lanes {
        let mut result = Lanes::new();
        for column in right.chunks(left.len() / rows) {
            for row in 0..rows {
                let row: Lanes = left[row..].iter().step_by(rows).copied().collect();
                result.push(self.dot(&row, column));
            }
        }
        result
    }

    fn determinant(&mut self, matrix: &[f64]) -> f64 {
        if let [only] = *matrix {
            return only;
        }
        let size = matrix.len().isqrt();
        let cofactors: Lanes = (0..size).map(|row| self.cofactor(matrix, 0, row)).collect();
        self.dot(&matrix[..size], &cofactors)
    }

    fn cofactor(&mut self, matrix: &[f64], column: usize, row: usize) -> f64 {
        let size = matrix.len().isqrt();
        let kept = (0..matrix.len()).filter(|index| index / size != column && index % size != row);
        let minor = self.determinant(&kept.map(|index| matrix[index]).collect::<Lanes>());
        if (column + row).is_multiple_of(2) { minor } else { -minor }
    }
}
