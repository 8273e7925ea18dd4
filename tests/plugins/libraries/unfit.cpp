// A library for a later interface, or one that is no plugin.
#include <gridq/policy.hpp>

#ifdef LATER
extern "C" const gridq::policy::Entry gridq_plugin{.version = 99};
#endif
