#pragma once

// Three-dimensional vectors of doubles, and their geometry.

#include <cmath>

#include "yoke/anywhere.hpp"
#include "yoke/solvate/molecule.hpp"

namespace yoke::solvate {

#include "kernels/triple-inl.hpp"

using Vector3 = Triple<double>;

constexpr Vector3 vector_to(const Point& point) { return {point[0], point[1], point[2]}; }
constexpr Point point_at(const Vector3& vector) { return {vector.x, vector.y, vector.z}; }
YOKE_ANYWHERE inline double length_of(const Vector3& vector) { return std::sqrt(vector.dot(vector)); }

/// Returns the dihedral angle of three consecutive bond vectors, with IUPAC's sign convention.
YOKE_ANYWHERE inline double dihedral(const Vector3& first, const Vector3& axis, const Vector3& last) {
  return std::atan2(length_of(axis) * first.dot(axis.cross(last)), first.cross(axis).dot(axis.cross(last)));
}

/// Reads one slot of a structure of arrays, which has `slots` values for each axis.
constexpr Vector3 vector_at(const double* array, std::size_t slots, std::size_t slot) {
  return {array[slot], array[slots + slot], array[2 * slots + slot]};
}

constexpr void put_at(double* array, std::size_t slots, std::size_t slot, const Vector3& vector) {
  array[slot] = vector.x;
  array[slots + slot] = vector.y;
  array[2 * slots + slot] = vector.z;
}

constexpr void add_at(double* array, std::size_t slots, std::size_t slot, const Vector3& vector) {
  array[slot] += vector.x;
  array[slots + slot] += vector.y;
  array[2 * slots + slot] += vector.z;
}

}  // namespace yoke::solvate
