#include "palette.h"

float4 main() : SV_Target {
    return float4(TINT, 1);
}
