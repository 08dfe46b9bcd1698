// Wave operations that Vulkan has only through extensions, made of those that it has everywhere.

bool QuadAny(bool value) {
    bool row = value | QuadReadAcrossX(value);
    return row | QuadReadAcrossY(row);
}
bool QuadAll(bool value) { return !QuadAny(!value); }

// Each lap serves the first lane that is still waiting, and those that agree with it.
template <typename T> uint4 WaveMatch(T value) {
    uint4 lanes = 0;
    bool waits = true;
    while (WaveActiveAnyTrue(waits)) {
        if (waits) {
            waits = !WaveIsFirstLane() & any(WaveReadLaneFirst(value) != value);
            lanes = WaveActiveBallot(!waits);
        }
    }
    return lanes;
}

// Combines the values of the lanes before this one in `mask`. Every lane reads every lane, so that all stay active.
#define POLYSHADE_PREFIX(name, combine, identity)                                  \
    template <typename T> T name(T value, uint4 mask) {                            \
        T result = identity;                                                       \
        uint4 lanes = mask & WaveActiveBallot(true);                               \
        for (uint lane = 0; lane < WaveGetLaneCount(); lane++) {                   \
            T other = WaveReadLaneAt(value, lane);                                 \
            if (lane < WaveGetLaneIndex() && (lanes[lane / 32] >> lane % 32 & 1)) { \
                result = result combine other;                                     \
            }                                                                      \
        }                                                                          \
        return result;                                                             \
    }
POLYSHADE_PREFIX(WaveMultiPrefixSum, +, 0)
POLYSHADE_PREFIX(WaveMultiPrefixProduct, *, 1)
POLYSHADE_PREFIX(WaveMultiPrefixBitAnd, &, ~0)
POLYSHADE_PREFIX(WaveMultiPrefixBitOr, |, 0)
POLYSHADE_PREFIX(WaveMultiPrefixBitXor, ^, 0)
uint WaveMultiPrefixCountBits(bool value, uint4 mask) { return WaveMultiPrefixSum((uint)value, mask); }
