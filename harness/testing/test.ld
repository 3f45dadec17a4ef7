/* Sets a test's statics, initialisers and finalisers apart from those of the engine and the
   sanitizers, so that each execution can begin the program anew. See image.hpp.

   Priorities below 100 are the sanitizers' own. What the linker makes itself, such as its copy of a
   shared library's variable, has no slash in its file's name. */
SECTIONS {
  .refrace_initialisers : ALIGN(8) {
    refrace_initialisers_begin = .;
    KEEP(*/*(SORT_BY_INIT_PRIORITY(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .init_array.*[1-9][0-9][0-9]*)))
    KEEP(*/*(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .init_array))
    refrace_initialisers_end = .;
  }
  .refrace_finalisers : ALIGN(8) {
    refrace_finalisers_begin = .;
    KEEP(*/*(SORT_BY_INIT_PRIORITY(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .fini_array.*[1-9][0-9][0-9]*)))
    KEEP(*/*(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .fini_array))
    refrace_finalisers_end = .;
  }
  .refrace_data : {
    refrace_data_begin = .;
    */*(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .data .data.*)
    refrace_data_end = .;
  }
} INSERT AFTER .data;

SECTIONS {
  .refrace_bss : {
    refrace_bss_begin = .;
    */*(
      EXCLUDE_FILE(*lib/refrace/engine.o *lib/refrace/*.a:* *libclang_rt.* *crt1.o *crtbegin*.o *crtend*.o)
      .bss .bss.* COMMON)
    refrace_bss_end = .;
  }
} INSERT AFTER .bss;

refrace_bind_target = refrace_bind_test;
