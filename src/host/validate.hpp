// The checks that a call passes before anything is written. A failure is a Refusal that names the
// argument.
#pragma once

#include "host/operands.hpp"
#include "host/refusal.hpp"

namespace inlay::detail {

/// In host memory a complex number is aligned only as its parts are, like std::complex. A GPU loads it whole.
inline int host_alignment(Type type) { return format_of(type.real).bytes; }

void check_options(const Options& options);
/// `input` is the type of the input that has more bits.
void check_mantissa_bits(int bits, Type input);
/// Its type, its sizes and its pointer.
void check_operand(const char* name, const Operand& x);
void check_scalar(const char* name, const Scalar& x, const char* output_name, Type output);
/// No two elements of an output that is not empty coincide. Of an array of pointers it sees one item.
void check_output(const char* name, const Operand& x);
/// The output shares no element with another operand. Both are strided, and not empty.
void check_apart(const char* c_name, const Operand& c, const char* name, const Operand& input);

/// Everything of a product that can be seen without reading an array of pointers.
void validate(const GemmProblem& problem, const Options& options, const Names& names);

/// The same for a layer, which it returns as a product.
GemmProblem validated(const LinearProblem& layer, const Options& options);

// The rest reads arrays of pointers, which must be in host memory, of operands that are not empty.

/// The operand's pointer, or each in its array, is a multiple of `alignment` and not null.
void validate_pointers(const char* name, const Operand& x, int alignment);
/// No two items of the output overlap.
void validate_distinct(const char* name, const Operand& c);
/// No item of the output overlaps an item of the input. Either may be strided.
void validate_apart(const char* c_name, const Operand& c, const char* name, const Operand& input);

/// The same product of a valid problem in the form that backends take: c is not conjugated; a product with
/// alpha = 0 has K = 0, and one with K = 0 has alpha = 0 and null, unbatched inputs; a repeated input has a
/// batch of 1; and a batch of 1 has a batch stride of 0.
GemmProblem simplified(const GemmProblem& original);

}  // namespace inlay::detail
