// What a call to NAME becomes wherever isf_NAME is defined here. glslang drops those not called.

// No texture has mipmaps, so every lookup is of level 0. That also makes it legal within a branch.
vec4 isf_texture(texture2D image, vec2 at) { return textureLod(sampler2D(image, isf_clamp), at, 0.0); }
vec4 isf_texture(texture2D image, vec2 at, float level) { return isf_texture(image, at); }
vec4 isf_texture(texture2D image, vec2 at, vec2 dx, vec2 dy) { return isf_texture(image, at); }
vec4 isf_textureProj(texture2D image, vec3 at) { return isf_texture(image, at.xy / at.z); }
vec4 isf_textureProj(texture2D image, vec4 at) { return isf_texture(image, at.xy / at.w); }

// A flat picture in a cube map's place is read as a panorama.
vec4 isf_texture(texture2D image, vec3 direction) {
    vec2 angles = vec2(atan(direction.x, -direction.z), 2.0 * atan(direction.y, length(direction.xz)));
    return isf_texture(image, 0.5 + angles / 6.2831853);
}
vec4 isf_texture(texture2D image, vec3 direction, float level) { return isf_texture(image, direction); }

// The place on a cube's face, and the face: +x, -x, +y, -y, +z or -z.
vec3 isf_on_cube(vec3 d) {
    vec3 a = abs(d);
    vec4 at = a.x >= a.y && a.x >= a.z ? vec4(-sign(d.x) * d.z, d.y, d.x, 0.0)
        : a.y >= a.z ? vec4(d.x, -sign(d.y) * d.z, d.y, 2.0)
        : vec4(sign(d.z) * d.x, d.y, d.z, 4.0);
    return vec3(0.5 + 0.5 * at.xy / abs(at.z), at.w + float(at.z < 0.0));
}

vec2 isf_stored_size(texture2D image) { return vec2(textureSize(sampler2D(image, isf_clamp), 0)); }

// These are given the image's size after the image.
vec2 isf_IMG_SIZE(texture2D image, vec2 size) { return size; }
ivec2 isf_textureSize(texture2D image, vec2 size, int level) { return ivec2(size); }
vec4 isf_IMG_PIXEL(texture2D image, vec2 size, vec2 at) { return isf_texture(image, at / size); }
vec4 isf_IMG_PIXEL(texture2D image, vec2 size, vec2 at, float level) { return isf_texture(image, at / size); }
vec4 isf_textureOffset(texture2D image, vec2 size, vec2 at, ivec2 offset) {
    return isf_texture(image, at + vec2(offset) / size);
}
vec4 isf_textureLodOffset(texture2D image, vec2 size, vec2 at, float level, ivec2 offset) {
    return isf_textureOffset(image, size, at, offset);
}
vec4 isf_texelFetch(texture2D image, vec2 size, ivec2 at, int level) {
    vec2 stored = isf_stored_size(image);
    vec2 texel = clamp((vec2(at) + 0.5) * stored / size, vec2(0.0), stored - 1.0);
    return texelFetch(sampler2D(image, isf_clamp), ivec2(texel), 0);
}
vec4 isf_texelFetchOffset(texture2D image, vec2 size, ivec2 at, int level, ivec2 offset) {
    return isf_texelFetch(image, size, at + offset, level);
}

vec2 usr_isf_FragNormCoord;
vec4 isf_IMG_THIS_PIXEL(texture2D image) { return isf_texture(image, usr_isf_FragNormCoord); }

// naga refuses a derivative within a branch, but not a call to a function that takes one.
#ifdef GL_FRAGMENT_SHADER
#define DERIVATIVES(T) \
    T isf_dFdx(T x) { return dFdx(x); } \
    T isf_dFdy(T x) { return dFdy(x); } \
    T isf_fwidth(T x) { return fwidth(x); }
DERIVATIVES(float) DERIVATIVES(vec2) DERIVATIVES(vec3) DERIVATIVES(vec4)
#endif

// naga has no working modf, frexp or ldexp, no sign of an integer, no reflection of a lone number,
// and no inverse or outer product for Metal and Direct3D.
#define FOR_EACH_SIZE(T, I) \
    T isf_sign(T x) { return sign(x); } \
    I isf_sign(I x) { return clamp(x, -1, 1); } \
    T isf_modf(T x, out T whole) { whole = trunc(x); return x - whole; } \
    T isf_ldexp(T x, I power) { return x * exp2(T(power)); } \
    T isf_frexp(T x, out I power) { \
        power = ((floatBitsToInt(x) >> 23 & 255) - 126) * I(abs(sign(x))); \
        return x * exp2(T(-power)); \
    }
FOR_EACH_SIZE(float, int)
FOR_EACH_SIZE(vec2, ivec2)
FOR_EACH_SIZE(vec3, ivec3)
FOR_EACH_SIZE(vec4, ivec4)

// In OpenGL drivers a step of NaN is 0, and in Vulkan drivers 1.
float isf_step(float edge, float x) { return float(x >= edge); }
#define STEPS(T) \
    T isf_step(T edge, T x) { return T(greaterThanEqual(x, edge)); } \
    T isf_step(float edge, T x) { return isf_step(T(edge), x); }
STEPS(vec2) STEPS(vec3) STEPS(vec4)

#define RAYS(T) \
    T isf_reflect(T ray, T normal) { return reflect(ray, normal); } \
    T isf_refract(T ray, T normal, float ratio) { return refract(ray, normal, ratio); }
RAYS(vec2) RAYS(vec3) RAYS(vec4)
float isf_reflect(float ray, float normal) { return reflect(vec2(ray, 0), vec2(normal, 0)).x; }
float isf_refract(float ray, float normal, float ratio) { return refract(vec2(ray, 0), vec2(normal, 0), ratio).x; }

mat2 isf_outerProduct(vec2 c, vec2 r) { return mat2(c * r.x, c * r.y); }
mat3 isf_outerProduct(vec3 c, vec3 r) { return mat3(c * r.x, c * r.y, c * r.z); }
mat4 isf_outerProduct(vec4 c, vec4 r) { return mat4(c * r.x, c * r.y, c * r.z, c * r.w); }

mat2 isf_inverse(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m)); }
mat3 isf_inverse(mat3 m) {
    return transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
}
// The cofactors of the column that is not among a, b and c.
vec4 isf_cofactors(vec4 a, vec4 b, vec4 c) {
    return vec4(
        dot(a.yzw, cross(b.yzw, c.yzw)), -dot(a.xzw, cross(b.xzw, c.xzw)),
        dot(a.xyw, cross(b.xyw, c.xyw)), -dot(a.xyz, cross(b.xyz, c.xyz)));
}
mat4 isf_inverse(mat4 m) {
    return transpose(mat4(
        isf_cofactors(m[1], m[2], m[3]), -isf_cofactors(m[0], m[2], m[3]),
        isf_cofactors(m[0], m[1], m[3]), -isf_cofactors(m[0], m[1], m[2]))) * (1.0 / determinant(m));
}
