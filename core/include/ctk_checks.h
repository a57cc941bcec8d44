// The static assertions that `codegen kernels` appends to a source. This comes after the user's
// macros, so every name in it is one that they are unlikely to define.
#pragma once

// Removes from a type whatever makes no difference to Rust.
template <class _T> struct ctk_bare { using ctk_type = _T; };
template <class _T> using ctk_plain = typename ctk_bare<_T>::ctk_type;
template <class _T> using ctk_const = const _T;
template <class _T> struct ctk_bare<const _T> : ctk_bare<_T> {};
template <class _T> struct ctk_bare<volatile _T> : ctk_bare<_T> {};
template <class _T> struct ctk_bare<const volatile _T> : ctk_bare<_T> {};
template <class _T> struct ctk_bare<_T *> { using ctk_type = ctk_plain<_T> *; };
template <class _T> struct ctk_bare<const _T *> { using ctk_type = const ctk_plain<_T> *; };
template <class _T> struct ctk_bare<_T *__restrict__> : ctk_bare<_T *> {};
template <class _T, size_t _N> struct ctk_bare<_T[_N]> { using ctk_type = ctk_plain<_T>[_N]; };
template <class _T, size_t _N> struct ctk_bare<const _T[_N]> : ctk_bare<_T[_N]> {};
template <class _T, size_t _N> struct ctk_bare<volatile _T[_N]> : ctk_bare<_T[_N]> {};
template <class _R, class... _T> struct ctk_bare<_R(_T...)> {
    using ctk_type = ctk_plain<_R>(ctk_plain<_T>...);
};
template <class _R, class... _T> struct ctk_bare<_R(_T...) noexcept> : ctk_bare<_R(_T...)> {};
#ifdef __LP64__
template <> struct ctk_bare<long> : ctk_bare<long long> {};
template <> struct ctk_bare<unsigned long> : ctk_bare<unsigned long long> {};
#endif

template <class, class> constexpr bool ctk_equal = false;
template <class _T> constexpr bool ctk_equal<_T, _T> = true;
template <class _T, class _U> constexpr bool ctk_same = ctk_equal<ctk_plain<_T>, ctk_plain<_U>>;
template <class _T, class _U> constexpr bool ctk_is(_U *) { return ctk_same<_T, _U>; }

// A macro argument that may contain commas is passed in parentheses, which this removes.
#define CTK(...) __VA_ARGS__
#ifdef __CUDACC_RTC__
#define CTK_OFFSET(T, f) __INTADDR__(&((CTK T *)0)->f)
#else
#define CTK_OFFSET(T, f) __builtin_offsetof(ctk_const<CTK T>, f)
#endif

#define CTK_ASSERT(what, ...) static_assert(__VA_ARGS__, #what " has changed");
#define CTK_KERNEL(k, params) CTK_ASSERT(k, ctk_is<void params>(CTK k))
#define CTK_FUNCTION(f, result, params) CTK_ASSERT(f, ctk_is<ctk_plain<CTK result> params>(CTK f))
#define CTK_VARIABLE(x, ...) CTK_ASSERT(x, ctk_same<decltype(&x), ctk_plain<__VA_ARGS__> *>)
#define CTK_INTEGER(x, n) CTK_ASSERT(x, (unsigned long long)x == (unsigned long long)n)
#define CTK_FLOAT(x, n) static_assert((x) == n, #x " has changed");
#define CTK_SIZE(T, size) CTK_ASSERT(T, sizeof T == size)
#define CTK_TYPE(T, size, align) CTK_ASSERT(T, sizeof T == size && alignof T == align)
#define CTK_AT(T, f, at, ...) CTK_ASSERT(f in T, CTK_OFFSET(T, f) == at && __VA_ARGS__)
#define CTK_FIELD(T, f, at, ...) CTK_AT(T, f, at, ctk_same<decltype(((CTK T *)0)->f), __VA_ARGS__>)
#define CTK_PLACE(T, f, at, size) CTK_AT(T, f, at, sizeof(((CTK T *)0)->f) == size)
#define CTK_COUNT(T, ...) inline void ctk_count(CTK T &_it) { [[maybe_unused]] auto &[__VA_ARGS__] = _it; }
// C++ passes any other type through a hidden pointer.
#define CTK_BY_VALUE(T) static_assert(__is_trivially_copyable T, #T " is not trivially copyable");
