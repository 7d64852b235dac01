// A three-dimensional vector whose components are scalars or SIMD vectors. This file has no include guard, since it is
// included once for each instruction set, inside a namespace.

template <class T>
struct Triple {
  YOKE_ANYWHERE Triple operator+(const Triple& other) const { return {x + other.x, y + other.y, z + other.z}; }
  YOKE_ANYWHERE Triple operator-(const Triple& other) const { return {x - other.x, y - other.y, z - other.z}; }
  YOKE_ANYWHERE Triple operator*(T factor) const { return {x * factor, y * factor, z * factor}; }

  YOKE_ANYWHERE T dot(const Triple& other) const { return x * other.x + y * other.y + z * other.z; }
  YOKE_ANYWHERE Triple cross(const Triple& other) const {
    return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
  }

  T x, y, z;
};
