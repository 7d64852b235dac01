#pragma once

namespace yoke::bench {

/// Returns the seconds that `count` round trips of 128 bytes take between two processes on loopback, using only
/// OpenSSL.
///
/// This is the baseline for yoke's TCP transport. It uses the same cipher, and waits in the same way: it spins for
/// 50 us, and then sleeps.
double bare_tls_seconds(int count);

}  // namespace yoke::bench
