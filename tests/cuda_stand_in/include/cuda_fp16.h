// The toolkit's __half, as far as the tests' own kernels use it, for the host compiler.
#pragma once

using __half = _Float16;
