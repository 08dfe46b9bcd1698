//! Conversions between scalar types, by value and by bits.

use super::{Numeric, Status, scalar_of};
use crate::{Op, Scalar, Type};

pub(super) fn apply(op: Op, ty: Type, value: &Numeric, status: &mut Status) -> Option<Numeric> {
    let (from, to) = (value.scalar(), scalar_of(ty));
    Some(match op {
        Op::Convert => Numeric::from_fn(ty, |index| {
            let (lane, lane_status) = convert_lane(value.lane(index), from, to);
            status.raise_if(true, lane_status);
            lane
        }),
        Op::ConvertSaturating => {
            let (least, greatest) = saturation_bounds(from, to);
            Numeric::from_fn(ty, |index| to.lane_from_float(value.float(index).clamp(least, greatest)))
        }
        Op::Bitcast => {
            let result = bitcast(value, ty);
            if to.is_float() {
                status.raise_if((0..ty.lanes()).any(|index| !result.float(index).is_finite()), Status::Domain);
            }
            result
        }
        _ => return None,
    })
}

/// One lane of [`Op::Convert`].
#[inline]
pub fn convert_lane(lane: u64, from: Scalar, to: Scalar) -> (u64, Status) {
    let (converted, fits) = if from.is_float() {
        let number = from.float(lane);
        let fits = match to {
            Scalar::Bool => true,
            _ if to.is_float() => number.abs() <= to.float_max(),
            _ => !number.is_nan() && contains(to, number as i128),
        };
        (to.lane_from_float(number), fits)
    } else {
        let number = from.integer(lane);
        // Concrete integers wrap, while an abstract one must keep its value.
        let fits = match to {
            Scalar::F16 => number.abs() <= to.float_max() as i128,
            _ => !from.is_abstract() || !to.is_integer() || contains(to, number),
        };
        (to.lane_from_integer(number), fits)
    };
    (converted, if fits { Status::Ok } else { Status::Overflow })
}

#[inline]
fn contains(scalar: Scalar, number: i128) -> bool {
    let (least, greatest) = scalar.integer_range();
    (least..=greatest).contains(&number)
}

/// The least and greatest integers of the type `to` that the float type `from` holds exactly.
pub fn saturation_bounds(from: Scalar, to: Scalar) -> (f64, f64) {
    let (least, greatest) = to.integer_range();
    let lane = from.lane_from_integer(greatest);
    let rounded = from.float(lane);
    let greatest = if rounded as i128 > greatest { from.float(lane - 1) } else { rounded };
    ((least as f64).max(-from.float_max()), greatest)
}

fn bitcast(value: &Numeric, ty: Type) -> Numeric {
    let (from_size, to_size) = (value.scalar().bytes() as usize, scalar_of(ty).bytes() as usize);
    let mut bytes = value.lanes().iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(from_size));
    Numeric::from_fn(ty, |_| bytes.by_ref().take(to_size).zip(0..).map(|(byte, at)| u64::from(byte) << (8 * at)).sum())
}
