; The `saxpy` of kernels.cu in NVVM IR.
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define void @saxpy(float %a, float* %x, float* %y, i32 %n) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %width
  %i = add i32 %first, %thread
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %x.at = getelementptr float, float* %x, i32 %i
  %y.at = getelementptr float, float* %y, i32 %i
  %x.i = load float, float* %x.at
  %y.i = load float, float* %y.at
  %result = call float @llvm.fma.f32(float %a, float %x.i, float %y.i)
  store float %result, float* %y.at
  br label %done
done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare float @llvm.fma.f32(float, float, float)

!nvvm.annotations = !{!0}
!nvvmir.version = !{!1}
!0 = !{void (float, float*, float*, i32)* @saxpy, !"kernel", i32 1}
!1 = !{i32 2, i32 0}
