namespace vk {
static const uint CrossDeviceScope = 0, DeviceScope = 1, WorkgroupScope = 2, SubgroupScope = 3, InvocationScope = 4,
    QueueFamilyScope = 5;

[[vk::ext_instruction(/* OpReadClockKHR */ 5056)]] uint64_t ReadClock(uint scope);
}
