//! Prints the bits of what cuRAND's host generators make. random.c does the same.

use ctk_bindings::v13_3::curand::*;

fn main() -> Result<(), ctk_bindings::Error> {
    for kind in [
        curandRngType_t::CURAND_RNG_PSEUDO_XORWOW,
        curandRngType_t::CURAND_RNG_PSEUDO_MRG32K3A,
        curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10,
    ] {
        // cuRAND writes doubles in aligned pairs, and only the heap aligns them so.
        let (mut generator, mut whole, mut normal) = (Default::default(), [0; 100], vec![0.0; 100]);
        unsafe {
            curandCreateGeneratorHost(&mut generator, kind).result()?;
            curandSetPseudoRandomGeneratorSeed(generator, 0x1234_5678_9abc).result()?;
            curandGenerate(generator, whole.as_mut_ptr(), 100).result()?;
            curandGenerateNormalDouble(generator, normal.as_mut_ptr(), 100, 1.5, 0.25).result()?;
        }
        for (whole, normal) in whole.iter().zip(normal) {
            println!("{whole} {}", normal.to_bits());
        }
        let refusal = unsafe { curandSetQuasiRandomGeneratorDimensions(generator, 2) };
        assert!(refusal.result().unwrap_err().to_string().contains("CURAND_STATUS_TYPE_ERROR"));
        println!("{}", refusal.0);
    }
    Ok(())
}
