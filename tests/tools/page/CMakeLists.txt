include(browser.cmake)
