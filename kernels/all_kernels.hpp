// The routine of every kernel in `Launch`, for a device to compile.
#pragma once

#include "kernels/background/align.hpp"
#include "kernels/background/find_motion.hpp"
#include "kernels/background/learn.hpp"
#include "kernels/background/start.hpp"
#include "kernels/background/subtract.hpp"
#include "kernels/convert.hpp"
#include "kernels/convolve.hpp"
#include "kernels/enlarge.hpp"
#include "kernels/features/context.hpp"
#include "kernels/judge.hpp"
#include "kernels/learning/elementwise.hpp"
#include "kernels/learning/spatial.hpp"
#include "kernels/mask/paint_mask.hpp"
